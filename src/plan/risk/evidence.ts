// Builds a signal's evidence: its files, and the line of each that a reviewer should look at.

import type { DiffLine } from "../../change/change.ts";
import { withoutSecrets } from "../../text/secrets.ts";
import type { Line } from "./lines.ts";
import { changesBehaviour, type ScannedFile } from "./scanned-file.ts";
import type { Evidence, EvidenceLine } from "./signal-rule.ts";

/** So many of a signal's files get a line. */
export const MAX_EVIDENCE_LINES = 5;
const MAX_TEXT = 200;

/**
 * The value of a name such as `password`: quoted, or as in `DB_PASSWORD=value`. One that starts with `$` or `{` names a
 * variable. A comment outlives the force push that removes a leaked secret.
 */
const SECRET_VALUES = [
  /((?:passw(?:or)?d|secret|token|api_?key)\w{0,30}["']?\s{0,3}(?:[:=]>?|:=)\s{0,3}["'])(?![${])[^"'\s]{8,}/gi,
  /((?:PASSW(?:OR)?D|SECRET|TOKEN|API_?KEY)[A-Z_]{0,30}(?:=|: ))(?![${"'])[^\s(]{8,}(?!\S)/g,
];

/**
 * Evidence from files, the most changed first. Returns undefined if there are none.
 * @param pick finds the line that shows it.
 */
export function evidenceFrom(
  reason: string,
  files: readonly ScannedFile[],
  pick: (file: ScannedFile) => DiffLine | undefined = mostTellingLine,
): Evidence | undefined {
  if (files.length === 0) return undefined;
  const sorted = files.toSorted((a, b) => b.additions + b.deletions - a.additions - a.deletions);
  const lines = sorted.slice(0, MAX_EVIDENCE_LINES).flatMap((file) => evidenceLine(file, pick(file)));
  return { reason, files: sorted.map(({ path }) => path), lines };
}

const CONDITION = /^(?:\} ?)?(?:else ?)?(?:if|elif|elsif|unless|guard)\b(?! err != nil)/;

/** For a finding about a whole file: a condition if one changed, else the first line that does something. */
export function mostTellingLine({ lines, hunks }: ScannedFile): DiffLine | undefined {
  const first = (test: (line: Line) => boolean): Line | undefined =>
    lines.find((line) => line.side === "added" && test(line)) ?? lines.find(test);
  const found =
    first((line) => CONDITION.test(line.text) && changesBehaviour(line)) ??
    first((line) => /\w\W+\w/.test(line.text) && changesBehaviour(line)) ??
    first(({ type }) => type === "code") ??
    lines[0];
  // Only the path of a file such as a lockfile is scanned, so it has no `lines`.
  return found?.source ?? hunks?.[0]?.lines.find(({ kind }) => kind !== "context");
}

/** Evidence from the files in which `find` finds a line. */
export function evidenceWhere(
  reason: string,
  files: readonly ScannedFile[],
  find: (file: ScannedFile) => DiffLine | undefined,
): Evidence | undefined {
  const found = new Map(files.map((file) => [file, find(file)]));
  return evidenceFrom(
    reason,
    files.filter((file) => found.get(file)),
    (file) => found.get(file),
  );
}

/** A list of one, or empty if there is no line. */
export function evidenceLine({ path, previousPath }: ScannedFile, line: DiffLine | undefined): EvidenceLine[] {
  if (!line) return [];
  const start = withoutSecrets(line.text.trim().slice(0, 2 * MAX_TEXT));
  const safe = SECRET_VALUES.reduce((masked, pattern) => masked.replace(pattern, "$1…"), start);
  const text = safe.length > MAX_TEXT ? `${safe.slice(0, MAX_TEXT - 1).replace(/\p{Cs}$/u, "")}…` : safe;
  const removal = line.kind === "removed" && {
    removed: true as const,
    ...(previousPath && { old_file: previousPath }),
  };
  return [{ file: path, line: line.number, text, ...removal }];
}
