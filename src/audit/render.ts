import { stringify } from "csv-stringify/sync";
import type { MergeOutcome } from "../pull-flow/merged/outcome.ts";
import { escapeInvisible, printable } from "../text/terminal.ts";
import type { AuditRow } from "./row.ts";

const TODAYS_ACCESS = "Permissions and teams are today's, since GitHub does not show earlier ones.";

export interface AuditReport {
  readonly repository: string;
  readonly since: string | null;
  /** The file of a proposed config. Null if each merge was judged by the config of its time. */
  readonly config: string | null;
  readonly rows: readonly AuditRow[];
}

function totalsOf(rows: readonly AuditRow[]): Record<"merged" | MergeOutcome, number> {
  const count = (wanted: MergeOutcome): number => rows.filter(({ outcome }) => outcome === wanted).length;
  return { merged: rows.length, approved: count("approved"), bypassed: count("bypassed"), unknown: count("unknown") };
}

function notesOf({ config }: AuditReport): string[] {
  const basis =
    config === null
      ? "Each merge is judged by the config of its time, or by the defaults if there was none."
      : `Each merge is judged by ${config}, so "bypassed" means that this config would have blocked it.`;
  return [basis, TODAYS_ACCESS];
}

export function auditJson(report: AuditReport): object {
  const { repository, since, config, rows } = report;
  return { repository, since, config, notes: notesOf(report), totals: totalsOf(rows), pull_requests: rows };
}

export function renderSummary(report: AuditReport): string {
  const { merged, approved, bypassed, unknown } = totalsOf(report.rows);
  const what = `${merged} merged pull request${merged === 1 ? "" : "s"} in ${report.repository}`;
  const since = report.since === null ? "" : ` since ${report.since}`;
  return [`${what}${since}: ${approved} approved, ${bypassed} bypassed, ${unknown} unknown`, ...notesOf(report)]
    .map(escapeInvisible)
    .join("\n");
}

export function renderAuditText(report: AuditReport): string {
  return [...report.rows.map(rowText), renderSummary(report)].join("\n\n");
}

function rowText(row: AuditRow): string {
  const part = (label: string, names: readonly string[] | null): string[] =>
    names?.length ? [`${label} ${names.join(", ")}`] : [];
  const commit = row.merge_commit === null ? "" : ` as ${row.merge_commit.slice(0, 7)}`;
  const details = [
    `merged into ${row.base} by ${row.merged_by ?? "a deleted account"}${commit} on ${row.merged_at.slice(0, 10)}`,
    [
      ...part("written by", row.written_by),
      ...part("ordered by", row.ordered_by),
      ...part("approved by", row.approved_by),
    ].join("; "),
    [
      ...part("recipe", row.recipe === null ? null : [row.recipe]),
      ...part("rules", row.rules),
      ...part("agent", row.agents),
    ].join("; "),
    ...row.missing,
    ...row.unknown,
  ];
  return [`#${row.number} ${row.outcome}: ${row.title}`, ...details.filter(Boolean).map((line) => `  ${line}`)]
    .map(escapeInvisible)
    .join("\n");
}

const CSV_COLUMNS = [
  "number",
  "title",
  "url",
  "base",
  "merged_at",
  "merged_by",
  "merge_commit",
  "outcome",
  "author",
  "written_by",
  "ordered_by",
  "approved_by",
  "agent_involved",
  "agents",
  "recipe",
  "rules",
  "missing",
  "unknown",
] as const satisfies readonly (keyof AuditRow)[];

/** Safe to print as it is. A saved table has no summary, so its last column says what each row was judged by. */
export function renderAuditCsv(report: AuditReport): string {
  // Some spreadsheets skip spaces before they look for a formula.
  const cell = (text: string): string => printable(escapeInvisible(text)).trim();
  const textOf = (row: AuditRow, column: (typeof CSV_COLUMNS)[number]): string => {
    const value = row[column] ?? "unknown";
    if (typeof value === "boolean") return value ? "yes" : "no";
    return [value].flat().join(column === "missing" || column === "unknown" ? " " : ", ");
  };
  const judgedBy = `${report.config ?? "the config at the merge"}, with today's permissions and teams`;
  const records = report.rows.map((row) => [...CSV_COLUMNS.map((column) => textOf(row, column)), judgedBy].map(cell));
  // Without the byte order mark, Excel does not read the file as UTF-8. The quotes keep a cell whole where `;` separates.
  return stringify([[...CSV_COLUMNS, "judged_by"], ...records], { escape_formulas: true, quoted: true, bom: true });
}
