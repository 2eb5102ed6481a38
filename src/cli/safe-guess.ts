import { nearMiss } from "../text/suggestion.ts";

const GUESS = /^(error: unknown (?:option|command) '(.*)')\n\(Did you mean (?:one of )?(.*)\?\)$/s;

/**
 * Keeps Commander's "Did you mean" only for a near miss. It would answer `--format` with `--force`, and `unregister` with
 * `register`. The help that follows the error lists what is valid.
 */
export function withSafeGuess(message: string): string {
  const [, error, typed = "", guesses = ""] = GUESS.exec(message) ?? [];
  if (error === undefined) return message;
  const guess = nearMiss(typed, guesses.split(", "));
  return guess === undefined ? error : `${error}\n(Did you mean ${guess}?)`;
}
