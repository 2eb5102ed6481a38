import { closest } from "fastest-levenshtein";

/** The valid word that a misspelt one most likely meant. */
export function nearest(word: string, valid: readonly string[]): string {
  return closest(word.slice(0, 100).toLowerCase(), valid);
}
