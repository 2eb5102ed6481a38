import { escapeInvisible } from "../../text/terminal.ts";
import type { Plan } from "../plan.ts";
import {
  describeFinding,
  findingsOf,
  firstOf,
  overrideNotices,
  reviewerName,
  roleCells,
  routeLine,
  type Style,
  shownLine,
} from "./sentences.ts";

const MAX_ORDERED = 10;
const ROLE_HEADINGS = ["ROLE", "PERSONA", "POLICY", "TASK"];
const WAVE_LEGEND = "A wave's tasks run side by side. T is tests, I implementation, D delivery and R clean-up.";

const PLAIN: Style = {
  code: escapeInvisible,
  prose: escapeInvisible,
  line: ({ file, line }) => escapeInvisible(`${file}:${line}`),
  commit: (commit) => commit.slice(0, 7),
};

/** A plan for a terminal. Pass it through `printable` to print it. */
export function renderPlanText(plan: Plan): string {
  const { recipe, risk, roles, waves, summary, reviewOrder, reviewers } = plan;
  const tasks = waves.flatMap(({ id, tasks }) =>
    tasks.map(({ kind, title }, index) => [index === 0 ? id : "", kind, title]),
  );
  const paragraphs = [
    [
      `Swarm plan: ${recipe}, risk ${risk.score}/100 (${risk.level})`,
      ...findingsOf(plan).flatMap((finding) => {
        const line = shownLine(finding);
        const quoted = line?.text ? [`    ${line.removed ? "-" : "+"} ${escapeInvisible(line.text)}`] : [];
        return [`- ${describeFinding(plan, finding, PLAIN)}`, ...quoted];
      }),
    ],
    section(
      "Read in this order",
      reviewOrder.length > 1 ? firstOf(reviewOrder, MAX_ORDERED, "file", escapeInvisible) : [],
    ),
    section(
      "Who could review",
      reviewers.map((one) => `${reviewerName(one, PLAIN)}: ${escapeInvisible(one.reason)}`),
    ),
    [...overrideNotices(plan, PLAIN), routeLine(plan, PLAIN)].filter((line) => line !== undefined),
    ["Agents, if the swarm did this work", ...columns([ROLE_HEADINGS, ...withTester(roles)])],
    waves.length > 0 ? [`Waves: ${summary}`, ...columns(tasks), `  ${WAVE_LEGEND}`] : ["No file changes."],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** No recipe lists the tester, because every run adds one before its implementer. */
function withTester(roles: Plan["roles"]): string[][] {
  const tester = ["tester", "", "writer", "writes a test that fails without the change"];
  return roles.flatMap((role) => (role.role === "implementer" ? [tester, roleCells(role)] : [roleCells(role)]));
}

function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`)] : [];
}

function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(escapeInvisible));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ")}`.trimEnd());
}
