import { escapeInvisible } from "../../text/terminal.ts";
import type { Plan } from "../plan.ts";
import { overrideNotices, riskHighlights, roleCells, routeLine } from "./sentences.ts";

const PLAIN = { code: escapeInvisible, prose: escapeInvisible };

/** A plan for a terminal. Pass it through `printable` to print it. */
export function renderPlanText(plan: Plan): string {
  const { recipe, risk, roles, waves, summary } = plan;
  const tasks = waves.flatMap(({ id, tasks }) =>
    tasks.map(({ kind, title }, index) => [index === 0 ? id : "", kind, title]),
  );
  const paragraphs = [
    [
      `Swarm plan: ${recipe}, risk ${risk.score}/100 (${risk.level})`,
      ...riskHighlights(plan, PLAIN).map((line) => `- ${line}`),
    ],
    [...overrideNotices(plan, PLAIN), routeLine(plan, PLAIN)].filter((line) => line !== undefined),
    ["Team", ...columns(roles.map(roleCells))],
    waves.length > 0 ? [`Waves: ${summary}`, ...columns(tasks)] : ["No file changes."],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(escapeInvisible));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd());
}
