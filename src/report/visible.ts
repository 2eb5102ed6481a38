// The two joiners stay: Persian and emoji need them, and they cannot reorder or hide text.
const INVISIBLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const NAMES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** The text on one line, with control, bidi and other invisible characters spelt out. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (character) => NAMES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
