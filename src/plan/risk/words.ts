/** Longer lines are read in overlapping pieces, so that no pattern can take more than linear time on a hostile one. */
export const PIECE = 400;
const OVERLAP = 100;

const WORD = /[a-z\d]+|[A-Z]{2,}(?=[A-Z][a-z]{2})|[A-Z]+[a-z\d]*/g;

/** `checkAPIKey(user_id)` as `check api key user id`, so that one word list serves every naming style. */
export function wordsOf(text: string): string {
  return (text.replaceAll("DoS", "Dos").match(WORD) ?? []).join(" ").toLowerCase();
}

export function piecesOf(text: string): string[] {
  if (text.length <= PIECE) return [text];
  const count = Math.ceil((text.length - OVERLAP) / (PIECE - OVERLAP));
  return Array.from({ length: count }, (_, index) => index * (PIECE - OVERLAP)).map((at) => text.slice(at, at + PIECE));
}
