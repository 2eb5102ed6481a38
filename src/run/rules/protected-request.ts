import { globMatcher } from "../../config/globs.ts";
import type { RunState } from "../state.ts";

const CODE_BLOCK = /```[\s\S]*?(?:```|$)/g;
const ASKS_FOR_CHANGE =
  /^\W*(?:please |(?:we|you) (?:should|must|need to) |(?:can|could) (?:we|you) |(?:in|under) \S+ )?(?:add|bump|change|create|delete|edit|fix|modify|move|pin|remove|rename|replace|set|switch|update|upgrade)\b/i;

/**
 * The protected path that a request asks to have changed, if it plainly does: its title names the path, or a sentence
 * such as "Update X" does. A path in a pasted log, or in "see X", asks for nothing.
 */
export function protectedPathRequested(
  { title, body }: RunState["request"],
  globs: readonly string[],
): string | undefined {
  const isProtected = globMatcher(globs);
  const sentences = body.replace(CODE_BLOCK, "").split(/\n|(?<=[.!?])\s/);
  return [title, ...sentences.filter((sentence) => ASKS_FOR_CHANGE.test(sentence.slice(0, 200)))]
    .flatMap((text) => text.split(/[\s`"'()<>,;]+/))
    .map((word) => word.slice(0, 300).replace(/^\.?\/|[.:!?]$/g, ""))
    .find((word) => /[/.]/.test(word) && (isProtected(word) || isProtected(`${word.replace(/\/$/, "")}/x`)));
}
