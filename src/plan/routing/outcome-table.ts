import type { FileText } from "../../text/files.ts";
import type { Outcome } from "./memory.ts";

export const OUTCOMES_TABLE = ".planning/memory/OUTCOMES.md";

const COLUMNS = ["date", "agent", "task type", "outcome"];
const RESULTS = ["success", "partial", "failed"] as const;

/**
 * Reads the rows of a Markdown table that has the four columns, in any order. Outcomes are only advisory, so invalid
 * rows are skipped without an error.
 */
export function parseOutcomeTable(content: FileText | undefined): Outcome[] {
  const outcomes: Outcome[] = [];
  let columnIndexes: number[] = [];
  for (const line of typeof content === "string" ? content.split(/\r\n?|\n/) : []) {
    const cells = line
      .trim()
      .replace(/^\|/, "")
      .split(/(?<!\\)\|/)
      .map((cell) => cell.replace(/[*`]/g, "").trim());
    const names = cells.map((cell) => cell.toLowerCase().replace(/[\s_-]+/g, " "));
    if (COLUMNS.every((name) => names.includes(name))) columnIndexes = COLUMNS.map((name) => names.indexOf(name));

    const [day = "", agent = "", type = "", word = ""] = columnIndexes.map((at) => cells[at]);
    const date = new Date(/^\d{4}-\d\d-\d\d/.exec(day)?.[0] ?? Number.NaN);
    const outcome = RESULTS.find((result) => result === word.toLowerCase());
    if (outcome && !Number.isNaN(date.getTime()))
      outcomes.push({ date, agent, task_type: type.toLowerCase(), outcome });
  }
  return outcomes;
}
