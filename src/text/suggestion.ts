import { closest, distance } from "fastest-levenshtein";

const MAX_LISTED = 20;

/**
 * The valid word that a misspelt one meant, if one is near enough. A looser guess could do harm: `request_review` is
 * closest to `mutual_review`, which weakens the gate.
 */
function nearest(word: string, valid: readonly string[]): string | undefined {
  if (valid.length === 0) return undefined;
  const typed = word.slice(0, 100).toLowerCase();
  const guess = closest(typed, valid);
  // Two swapped letters are two edits.
  const allowed = typed.length < 4 ? 1 : Math.max(2, Math.floor(typed.length / 5));
  return distance(typed, guess.toLowerCase()) <= allowed ? guess : undefined;
}

/** What to tell somebody who wrote a word that is not valid: the near miss, or else the choices. */
export function suggestion(word: string, valid: readonly string[]): string {
  const guess = nearest(word, valid);
  if (guess !== undefined) return `Did you mean \`${guess}\`?`;
  const choices = [...new Set(valid)];
  const more = choices.length > MAX_LISTED ? `, and ${choices.length - MAX_LISTED} more` : "";
  const shown = choices.slice(0, MAX_LISTED).map((choice) => `\`${choice}\``);
  return `Valid here: ${shown.join(", ")}${more}.`;
}
