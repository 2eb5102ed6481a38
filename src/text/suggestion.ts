import { distance } from "fastest-levenshtein";

const MAX_LISTED = 20;
/** In a shorter word, another letter often makes another word, as in `--list` and `--last`. */
const MIN_LENGTH_FOR_WRONG_LETTER = 6;

/**
 * The valid word that a misspelt one meant: the only one that is a single slip away. Two edits can change the meaning,
 * as from `manual_review` to `mutual_review`, or from `untrusted_bots` to `trusted_bots`.
 */
export function nearMiss(word: string, valid: readonly string[]): string | undefined {
  const typed = spelling(word);
  const choices = [...new Set(valid)];
  const same = choices.filter((choice) => spelling(choice) === typed);
  const near = same.length > 0 ? same : choices.filter((choice) => isOneSlip(typed, spelling(choice)));
  return near.length === 1 ? near[0] : undefined;
}

/** What to tell somebody who wrote a word that is not valid: the near miss, or else the choices. */
export function suggestion(word: string, valid: readonly string[]): string {
  const guess = nearMiss(word, valid);
  if (guess !== undefined) return `Did you mean \`${guess}\`?`;
  const choices = [...new Set(valid)];
  const more = choices.length > MAX_LISTED ? `, and ${choices.length - MAX_LISTED} more` : "";
  const shown = choices.slice(0, MAX_LISTED).map((choice) => `\`${choice}\``);
  return `Valid here: ${shown.join(", ")}${more}.`;
}

/** `blockLabels`, `block-labels` and `block_labels` have the same spelling. */
function spelling(word: string): string {
  return word.slice(0, 200).toLowerCase().replace(/[-_ ]/g, "");
}

/** One letter is missing, extra, wrong, or swapped with its neighbour. Another digit is no slip: `v1.2` is not `v1.3`. */
function isOneSlip(typed: string, valid: string): boolean {
  if (typed.replace(/\D/g, "") !== valid.replace(/\D/g, "")) return false;
  if (distance(typed, valid) === 1) return typed.length !== valid.length || typed.length >= MIN_LENGTH_FOR_WRONG_LETTER;
  const at = typed.split("").findIndex((letter, index) => letter !== valid[index]);
  return typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2) === valid;
}
