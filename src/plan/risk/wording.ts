import type { Change } from "../../change/change.ts";
import { findingOf } from "./clues.ts";
import { isKind, type ScannedFile } from "./scanned-file.ts";
import type { Finding, Wording } from "./signal-rule.ts";
import { piecesOf } from "./words.ts";

/** Work on the prose or tests about a subject is not work on the subject. */
const ABOUT_PROSE = /^(?:docs?|tests?)(?:\([^)]*\))?:|^(?:document|explain)\b|\b(?:typos?|spelling|readme)\b/i;
/** Headings, quotes and tick boxes come from the issue template. */
const BOILERPLATE = /^(?:#|>|[-*] \[[ xX]\])/;

/** What a change's title, and an issue's text, say about a signal. */
export function findWording(change: Change, files: readonly ScannedFile[], wording: Wording): Finding | undefined {
  const { reason, states, suggests, footer } = wording;
  const title = piecesOf(change.title.trim());
  const says = (lines: readonly string[], pattern?: RegExp): boolean => lines.some((line) => pattern?.test(line));
  if (change.kind === "issue") {
    if (says(title, ABOUT_PROSE)) return undefined;
    const said = says(title, states) || says(title, suggests) || says(ownLines(change.body), states);
    return said ? { reason, files: [] } : undefined;
  }
  if (!says(title, states) && !(footer && says(ownLines(change.body), footer))) return undefined;
  return findingOf(
    reason,
    files.filter((file) => isKind(file, "source", "config", "lockfile", "vendored", "generated")),
  );
}

/** The lines that a person wrote: no HTML comments, pasted code or template. */
function ownLines(body: string): string[] {
  return body
    .replace(/<!--[\s\S]*?(?:-->|$)|```[\s\S]*?(?:```|$)/g, "")
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => !BOILERPLATE.test(line))
    .flatMap(piecesOf);
}
