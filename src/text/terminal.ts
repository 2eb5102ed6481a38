/**
 * Escapes text so that neither a terminal nor a GitHub Actions runner reads a command in it. Line breaks stay; if a
 * value must be one line, pass it through `escapeInvisible` first.
 */
export function printable(untrusted: string): string {
  return untrusted
    .split(/\r?\n/)
    .map((line) =>
      escapeInvisible(line)
        // Actions reads `::` as a command only at the start of a line, so `std::vector` can stay as it is.
        .replace(/(?<![\w>]):(?=:)/g, ": ")
        .replaceAll("##[", "## ["),
    )
    .join("\n");
}

/** JSON that is as safe to print as the result of `printable`, and still parses to the same value. */
export function printableJson(value: unknown): string {
  const escaped = (text: string): string =>
    text.split("").reduce((all, unit) => `${all}\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`, "");
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]|#(?=#\[)/gu, escaped);
}

// The two joiners stay: Persian and emoji need them, and they cannot reorder or hide text.
const INVISIBLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const NAMES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** The text on one line, with control, bidi and other invisible characters spelt out. */
export function escapeInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => NAMES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
