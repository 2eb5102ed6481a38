// The `history` signal. It informs the comment and the order of review, and never the recipe, the score or the gate.

import type { ChangedFile } from "../../change/change.ts";
import { fileKind } from "../../change/file-kind.ts";
import type { Oid } from "../../primitives.ts";
import { withoutSecrets } from "../../text/secrets.ts";
import { isFix, isRevert, isSecurityFix } from "./commit-kinds.ts";
import { DAY, oldPath, type PastCommit, type PastCommits } from "./past-commits.ts";

const KINDS = ["security_fix", "revert", "often_fixed"] as const;

export interface HistoryFinding {
  /** As the change names it. */
  readonly file: string;
  /** The first line that the change touches, or 1 if it shows none. */
  readonly line: number;
  readonly kind: (typeof KINDS)[number];
  /** The latest commit of that kind. */
  readonly commit: Oid;
  /** That commit's subject, shortened. Untrusted. */
  readonly subject: string;
  /** A phrase that follows the file's name, such as "had a security fix in March 2024". */
  readonly reason: string;
}

const REVERT_DAYS = 180;
const REVERT_COMMITS = 5;
const FIX_DAYS = 180;
const MIN_FIXES = 5;
const MAX_SUBJECT_LENGTH = 120;

const MONTH = new Intl.DateTimeFormat("en", { month: "long", year: "numeric", timeZone: "UTC" });

/** At most one finding for each file. Security fixes come first, and otherwise the files keep their order. */
export function historyFindings(files: readonly ChangedFile[], { asOf, byPath }: PastCommits): HistoryFinding[] {
  return files
    .filter(({ path }) => ["source", "config"].includes(fileKind(path)))
    .flatMap((file) => findingFor(file, byPath.get(oldPath(file)) ?? [], asOf) ?? [])
    .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
}

function findingFor(file: ChangedFile, commits: readonly PastCommit[], asOf: number): HistoryFinding | undefined {
  const within = (days: number): PastCommit[] => commits.filter(({ date }) => asOf - date <= days * DAY);
  const finding = (kind: HistoryFinding["kind"], { id, message }: PastCommit, reason: string): HistoryFinding => {
    const subject = withoutSecrets(message.split("\n", 1)[0] ?? "").slice(0, MAX_SUBJECT_LENGTH);
    const line = file.hunks?.[0]?.lines.find((one) => one.kind !== "context")?.number ?? 1;
    return { file: file.path, line, kind, commit: id, subject, reason };
  };

  const security = commits.find(({ message }) => isSecurityFix(message));
  if (security) return finding("security_fix", security, `had a security fix in ${MONTH.format(security.date)}`);
  // Workflows and settings are tried out on the default branch, so reverts and fixes are routine there.
  if (fileKind(file.path) !== "source") return undefined;

  const revert = within(REVERT_DAYS)
    .slice(0, REVERT_COMMITS)
    .find(({ message }) => isRevert(message));
  if (revert) return finding("revert", revert, `had a change reverted in ${MONTH.format(revert.date)}`);

  const recent = within(FIX_DAYS);
  const fixes = recent.filter(({ message }) => isFix(message));
  const [latest] = fixes;
  if (!latest || fixes.length < MIN_FIXES || fixes.length * 2 < recent.length) return undefined;
  return finding("often_fixed", latest, `was fixed in ${fixes.length} of its last ${recent.length} commits`);
}
