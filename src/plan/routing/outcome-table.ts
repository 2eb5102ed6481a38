import { type FileText, textOf } from "../../text/files.ts";
import { catchInputError, type Problem } from "../../text/input-error.ts";
import { withoutComments } from "../../text/markdown-source.ts";
import type { Outcome } from "./memory.ts";

export const OUTCOMES_TABLE = ".planning/memory/OUTCOMES.md";

/** The headings that each column may have, best first. */
const COLUMNS = {
  date: ["date"],
  agent: ["agent", "agent id", "persona"],
  outcome: ["outcome", "result", "status"],
  type: ["task type", "tasktype", "type"],
};

const RESULTS: readonly (readonly [Outcome["outcome"], RegExp])[] = [
  ["success", /^(?:success(?:ful)?|succeeded|pass(?:ed)?|merged)$/],
  ["partial", /^partial(?: success)?$/],
  ["failed", /^(?:fail(?:ed|ure)?|unsuccessful)$/],
];

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** Dates that can be read in only one way. `01/02/2026` cannot. */
const DATES = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)(?!\d)/,
  /^(?<day>\d\d?)\.?[ -](?<month>[a-z]{3,9})\.?[ -](?<year>\d{4})\b/i,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})\b/i,
];

const RULE = /^[\s|:-]*$/;

interface Row {
  readonly line: number;
  readonly cells: Readonly<Record<keyof typeof COLUMNS, string>>;
}

interface OutcomeTable {
  readonly outcomes: readonly Outcome[];
  readonly problems: readonly Problem[];
}

/**
 * Reads the Markdown tables that have a date, an agent and an outcome. If a row cannot be read, no row of its persona
 * counts: the rest would give a wrong success rate.
 * @param idOf gives the same id for every name of one persona.
 */
export function parseOutcomeTable(content: FileText = "", idOf = (name: string): string => name): OutcomeTable {
  const text = catchInputError(() => withoutComments(textOf(OUTCOMES_TABLE, content)).normalize("NFKC"));
  if (!text.ok) return { outcomes: [], problems: text.problems };
  const rows = rowsOf(text.value.split("\n"));
  if (!rows) {
    const message = "It has no Markdown table with the columns `Date`, `Agent` and `Outcome`. Add those headings.";
    const hasRecords = /\||\d{4}/.test(text.value);
    return { outcomes: [], problems: hasRecords ? [{ file: OUTCOMES_TABLE, message }] : [] };
  }

  const outcomes: Outcome[] = [];
  const problems: Problem[] = [];
  const incomplete = new Set<string>();
  for (const { line, cells } of rows) {
    const agent = idOf(cells.agent);
    const date = parseDate(cells.date);
    const [outcome] = RESULTS.find(([, words]) => words.test(plainWords(cells.outcome))) ?? [];
    if (agent && date && outcome) {
      outcomes.push({ date, agent, task_type: plainWords(cells.type).replaceAll(" ", "-"), outcome });
    } else {
      incomplete.add(agent);
      problems.push({ file: OUTCOMES_TABLE, line, message: whatIsWrong(cells, date) });
    }
  }
  return { outcomes: outcomes.filter(({ agent }) => !incomplete.has(agent)), problems };
}

function whatIsWrong(cells: Row["cells"], date: Date | undefined): string {
  if (cells.agent === "") return "The row names no agent. Name one.";
  const quote = (cell: string): string => JSON.stringify(cell.slice(0, 40));
  const advice = date
    ? `${quote(cells.outcome)} is no outcome. Write \`success\`, \`partial\` or \`failed\`.`
    : `${quote(cells.date)} is no clear date. Write it as YYYY-MM-DD.`;
  return `${advice} Until then, no row of ${quote(cells.agent)} counts.`;
}

/** Undefined if no table has the columns. A table goes on past blank lines and headings, up to the next table. */
function rowsOf(lines: readonly string[]): Row[] | undefined {
  let rows: Row[] | undefined;
  let columns: Record<keyof typeof COLUMNS, number> | undefined;
  for (const [at, line] of lines.entries()) {
    const cells = line
      .trim()
      .replace(/^\|/, "")
      .split(/(?<!\\)\|/)
      .map((cell) => cell.replace(/[*`\p{Cf}]/gu, "").trim());
    if (cells.length < 3 || RULE.test(line)) continue;
    const headings = cells.map(plainWords);
    const find = (names: readonly string[]): number =>
      headings.indexOf(names.find((name) => headings.includes(name)) ?? "\n");
    const found = { date: find(COLUMNS.date), agent: find(COLUMNS.agent), outcome: find(COLUMNS.outcome) };
    const next = lines[at + 1] ?? "";
    if (!Object.values(found).includes(-1)) {
      columns = { ...found, type: find(COLUMNS.type) };
      rows ??= [];
    } else if (RULE.test(next) && next.includes("|") && next.includes("-") && !cells.some(parseDate)) {
      columns = undefined;
    } else if (columns) {
      const { date, agent, outcome, type } = columns;
      const cell = (index: number): string => cells[index] ?? "";
      rows?.push({
        line: at + 1,
        cells: { date: cell(date), agent: cell(agent), outcome: cell(outcome), type: cell(type) },
      });
    }
  }
  return rows;
}

/** Lower case, without punctuation or emoji: `✅ Success` is `success`. */
function plainWords(cell: string): string {
  return (cell.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
}

function parseDate(cell: string): Date | undefined {
  const { year, month = "", day } = DATES.map((pattern) => pattern.exec(cell)?.groups).find(Boolean) ?? {};
  const monthIndex = /\d/.test(month) ? Number(month) - 1 : MONTHS.indexOf(month.slice(0, 3).toLowerCase());
  const date = new Date(Date.UTC(Number(year), monthIndex, Number(day)));
  // Date would turn 31 February into 3 March.
  return date.getUTCMonth() === monthIndex ? date : undefined;
}
