/** Longer lines are read in overlapping pieces, so that no pattern can take more than linear time on a hostile one. */
export const MAX_PIECE_LENGTH = 400;
const OVERLAP = 100;

const WORD = /[a-z\d]+|[A-Z]{2,}(?=[A-Z][a-z]{2})|[A-Z]+[a-z\d]*/g;

/** Turns `checkAPIKey(user_id)` into `check api key user id`, so that one word list serves every naming style. */
export function splitWords(text: string): string {
  return (text.replaceAll("DoS", "Dos").match(WORD) ?? []).join(" ").toLowerCase();
}

export function splitLongLine(text: string): string[] {
  if (text.length <= MAX_PIECE_LENGTH) return [text];
  const count = Math.ceil((text.length - OVERLAP) / (MAX_PIECE_LENGTH - OVERLAP));
  return Array.from({ length: count }, (_, index) => index * (MAX_PIECE_LENGTH - OVERLAP)).map((at) =>
    text.slice(at, at + MAX_PIECE_LENGTH),
  );
}
