import { expect, it } from "vitest";
import { parseOutcomeTable } from "../../src/plan/routing/outcome-table.ts";
import { loadMemory } from "../../src/project/outcomes/memory.ts";
import { planFor } from "../../src/project/plan-for.ts";
import { loadProject } from "../../src/project/project.ts";
import { issue } from "../plan/risk/changes.ts";

const FILE = ".planning/memory/OUTCOMES.md";
const table = (...rows) => ["| Date | Agent | Task Type | Outcome |", "|-|-|-|-|", ...rows].join("\n");
const row = (outcome, date = "2026-12-24", agent = "data-engineer") => `| ${date} | ${agent} | devops | ${outcome} |`;
const FAILED = { date: new Date("2026-12-24"), agent: "data-engineer", task_type: "devops", outcome: "failed" };

async function planWith(content) {
  const read = async () => new Map([[FILE, content]]);
  const project = await loadProject(read);
  const memory = await loadMemory(project, async () => []);
  const { notes, score_export } = await planFor(issue("Add a migration"), project, { read, memory });
  return { notes, boost: score_export.candidates[0].memory_boost };
}

it("three successes and nine rows of `failure` give a quarter of the boost", async () => {
  const rows = [...Array(3).fill(row("success")), ...Array(9).fill(row("failure"))];
  expect(await planWith(table(...rows))).toEqual({ boost: 0.75, notes: [] });
});

it.each([
  ...["Failure", "FAIL", "❌ failed", "**failed**"].map((word) => table(row(word))),
  ...["2026/12/24", "2026.12.24", "2026-12-24T10:00:00Z", "24 Dec 2026", "December 24, 2026"].map((date) =>
    table(row("failed", date)),
  ),
  "\ufeffResult | Note | task_type | **Persona** | DATE\r\n-|-|-|-|-\r\nFailed | a \\| b | DevOps | `data-engineer` | 2026-12-24",
  table("", "## December", "| | | | |", row("failed")),
  table(row("failed"), `<!-- ${row("success")} -->`),
  table(row("failed"), "", "| Agent | Runs | Rate |", "|-|-|-|", "| planner | 4 | 50% |"),
])("reads %j", (text) => {
  expect(parseOutcomeTable(text)).toEqual({ outcomes: [FAILED], problems: [] });
});

it("needs no task type", () => {
  const { outcomes } = parseOutcomeTable(
    "| Date | Agent | Outcome |\n|-|-|-|\n| 2026-12-24 | data-engineer | failed |",
  );
  expect(outcomes).toEqual([{ ...FAILED, task_type: "" }]);
});

it.each([
  [row("reverted"), '"reverted" is no outcome'],
  [row("not successful"), '"not successful" is no outcome'],
  [row("failed", "01/02/2026"), '"01/02/2026" is no clear date'],
  [row("failed", "2026-02-31"), '"2026-02-31" is no clear date'],
  [row("lost", "2026-12-24", "dba"), '"lost" is no outcome'],
])("names the row %j, and gives its persona no boost from the other rows", async (bad, message) => {
  expect(await planWith(table(row("success"), row("success"), bad))).toEqual({
    boost: 0,
    notes: [expect.stringContaining(`${FILE}:5: ${message}`)],
  });
});

it("keeps the rows of other personas, and says once how many cannot be read", async () => {
  const bad = row("won", "2026-12-24", "planner");
  expect(await planWith(table(row("success"), row("success"), bad, bad))).toEqual({
    boost: 3,
    notes: [expect.stringContaining("Rows that cannot be read: 2.")],
  });
});

it.each([
  ["in UTF-16", Buffer.from(table(row("failed")), "utf16le").toString(), "Save it as UTF-8"],
  ["past the limit", { bytes: 300_000 }, "the limit is 256 kB"],
  ["without a column", "| Agent | Outcome |\n|-|-|\n| planner | failed |", "no Markdown table with the columns"],
  ["with commas", "Date,Agent,Outcome\n2026-12-24,planner,failed", "no Markdown table with the columns"],
])("says why a file %s is not read", async (_how, content, message) => {
  expect((await planWith(content)).notes).toEqual([expect.stringContaining(message)]);
});

it.each(["", "# Outcomes\n", table()])("says nothing of %j, which has no rows yet", async (text) => {
  expect((await planWith(text)).notes).toEqual([]);
});
