// Builds a signal's evidence: its files, and the line of each that a reviewer should look at.

import type { DiffLine } from "../../change/change.ts";
import { withoutSecrets } from "../../text/secrets.ts";
import type { ScannedFile } from "./scanned-file.ts";
import type { Evidence, EvidenceLine } from "./signal-rule.ts";

/** So many of a signal's files get a line. */
export const MAX_EVIDENCE_LINES = 5;
const MAX_TEXT = 200;

/** A quoted value of a name such as `password`. A comment outlives the force push that removes a leaked one. */
const SECRET_VALUE =
  /((?:passw(?:or)?d|secret|token|api_?key)\w{0,30}["']?\s{0,3}[:=]>?\s{0,3}["'])[^"'\s${]{8,}(?=["'])/gi;

/**
 * Evidence from files, the most changed first. Returns undefined if there are none.
 * @param pick finds the line that shows it. By default that is the file's first changed line of code.
 */
export function evidenceFrom(
  reason: string,
  files: readonly ScannedFile[],
  pick: (file: ScannedFile) => DiffLine | undefined = firstChangedLine,
): Evidence | undefined {
  if (files.length === 0) return undefined;
  const sorted = files.toSorted((a, b) => b.additions + b.deletions - a.additions - a.deletions);
  const lines = sorted.slice(0, MAX_EVIDENCE_LINES).flatMap((file) => evidenceLine(file, pick(file)));
  return { reason, files: sorted.map(({ path }) => path), lines };
}

export function firstChangedLine({ lines, hunks }: ScannedFile): DiffLine | undefined {
  const code = lines.filter(({ type, text }) => type === "code" && /\w/.test(text));
  const found = code.find(({ side }) => side === "added") ?? code[0] ?? lines[0];
  // Only the path of a file such as a lockfile is scanned, so it has no `lines`.
  return found?.source ?? hunks?.[0]?.lines.find(({ kind }) => kind !== "context");
}

/** A list of one, or empty if there is no line. */
export function evidenceLine({ path }: ScannedFile, line: DiffLine | undefined): EvidenceLine[] {
  if (!line) return [];
  const safe = withoutSecrets(line.text.trim().slice(0, 2 * MAX_TEXT)).replace(SECRET_VALUE, "$1…");
  const text = safe.length > MAX_TEXT ? `${safe.slice(0, MAX_TEXT - 1).replace(/\p{Cs}$/u, "")}…` : safe;
  return [{ file: path, line: line.number, text, ...(line.kind === "removed" && { removed: true }) }];
}
