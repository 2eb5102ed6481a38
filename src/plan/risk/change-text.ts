import type { Change } from "../../change/change.ts";
import { evidenceFrom } from "./evidence.ts";
import { isKind, type ScannedFile } from "./scanned-file.ts";
import type { Evidence, TextPatterns } from "./signal-rule.ts";
import { splitLongLine } from "./words.ts";

/** A title such as "Fix a typo in the authentication guide" is about docs or tests, not about authentication. */
const ABOUT_DOCS_OR_TESTS = /^(?:docs?|tests?)(?:\([^)]*\))?:|^(?:document|explain)\b|\b(?:typos?|spelling|readme)\b/i;
/** Headings, quotes and tick boxes come from the issue template. */
const TEMPLATE_LINE = /^(?:#|>|[-*] \[[ xX]\])/;

/** Looks for a signal in a change's title and description. A `body` of null is unknown, so it may have any footer. */
export function matchChangeText(
  change: Pick<Change, "kind" | "title"> & { readonly body: string | null },
  files: readonly ScannedFile[],
  textPatterns: TextPatterns,
): Evidence | undefined {
  const { reason, states, suggests, footer } = textPatterns;
  const title = splitLongLine(change.title.trim());
  const anyMatches = (lines: readonly string[], pattern?: RegExp): boolean => lines.some((line) => pattern?.test(line));
  if (change.kind === "issue") {
    if (anyMatches(title, ABOUT_DOCS_OR_TESTS)) return undefined;
    const isMatched =
      anyMatches(title, states) || anyMatches(title, suggests) || anyMatches(authoredLines(change.body ?? ""), states);
    return isMatched ? { reason, files: [], lines: [] } : undefined;
  }
  const hasFooter = footer && (change.body === null || anyMatches(authoredLines(change.body), footer));
  if (!anyMatches(title, states) && !hasFooter) return undefined;
  return evidenceFrom(
    reason,
    files.filter((file) => isKind(file, "source", "config", "lockfile", "vendored", "generated")),
    () => undefined,
  );
}

/** The lines that the author wrote, without HTML comments, code blocks and template lines. */
function authoredLines(body: string): string[] {
  return body
    .replace(/<!--[\s\S]*?(?:-->|$)|```[\s\S]*?(?:```|$)/g, "")
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => !TEMPLATE_LINE.test(line))
    .flatMap(splitLongLine);
}
