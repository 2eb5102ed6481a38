import { stringify } from "yaml";
import { firstOf } from "../../plan/render/sentences.ts";
import { code, codeBlock, details, prose, table } from "../../text/markdown.ts";
import { shortened } from "../prompts/prompt.ts";
import type { RunState, RunTask } from "../state.ts";
import {
  evidence,
  findingPlace,
  findingState,
  headlines,
  otherNotes,
  spendCells,
  verificationWords,
} from "./wording.ts";

const MAX_LISTED = 15;

/** A run's summary, block by block, the most important first. */
export function summaryBlocks(state: RunState): string[] {
  const [why, ...output] = (state.reason ?? "").split("\n");
  const awaits = state.status === "awaiting_plan_approval";
  const points = firstOf(evidence(state), MAX_LISTED, "remark", longProse);
  const [tokens, cost, time] = spendCells(state.spent.total);
  const roles = Object.entries(state.spent.roles).map(([role, spend]) => [prose(role), ...spendCells(spend)]);
  return [
    why && !awaits ? `> ${longProse(why)}` : "",
    output.length > 0 ? codeBlock("text", shortened(output.join("\n"), 3000)) : "",
    headlines(state).slice(-MAX_LISTED).map(longProse).join("\n\n"),
    points.map((point) => `- ${point}`).join("\n"),
    findings(state),
    notes(state),
    awaits ? plan(state) : waves(state),
    ...Object.entries(state.documents).map(([name, text]) =>
      details(`Document: ${name.replace(/[^\w -]/g, "")}`, codeBlock("markdown", shortened(text, 8000))),
    ),
    details(`Spent: ${cost}, ${tokens} tokens, ${time}`, table(["Role", "Tokens", "Cost", "Time"], roles)),
    details("score_export", codeBlock("yaml", stringify({ score_export: state.routing.score_export }))),
  ].filter(Boolean);
}

function notes(state: RunState): string {
  const lines = firstOf(
    otherNotes(state).toReversed(),
    2 * MAX_LISTED,
    "earlier note",
    ({ role, text }) => `${prose(role)}: ${longProse(text)}`,
  );
  return lines.length === 0
    ? ""
    : `**Notes from the agents**\n\n${lines
        .toReversed()
        .map((line) => `- ${line}`)
        .join("\n")}`;
}

/** `prose` cuts the middle out of a long text, and a note is to be read whole. */
function longProse(text: string): string {
  return (text.match(/[\s\S]{1,900}(?=\s|$)|\S{1,900}/g) ?? []).map(prose).join(" ");
}

function findings({ findings, status, checked }: RunState): string {
  const unchecked = status === "completed" && !checked ? "No checker has seen this work." : "";
  if (findings.length === 0) return status === "completed" ? unchecked || "The checkers found nothing." : "";
  const open = findings.toSorted((a, b) => Number(b.blocking && !b.addressed) - Number(a.blocking && !a.addressed));
  const lines = firstOf(open, MAX_LISTED, "finding", (finding) =>
    [
      finding.file && `${code(findingPlace(finding))}:`,
      prose(finding.message),
      `(${prose(finding.by)}, ${findingState(finding)})`,
    ]
      .join(" ")
      .trim(),
  );
  return `**Findings**\n\n${lines.map((line) => `- ${line}`).join("\n")}\n\n${unchecked}`.trim();
}

function rows({ waves, tasks }: RunState, cells: (task: RunTask, result: string) => string[]): string[][] {
  return waves.flatMap((wave) =>
    tasks
      .filter(({ id }) => wave.tasks.includes(id))
      .map((task, at) => [
        at === 0 ? `**${wave.id}**` : "",
        prose(task.title),
        ...cells(task, at === 0 ? verificationWords(wave.verification) : ""),
      ]),
  );
}

function files(paths: readonly string[]): string {
  return firstOf(paths, 5, "file", code).join("<br>");
}

function plan(state: RunState): string {
  const cells = (task: RunTask): string[] => [
    files(task.files) || "any",
    firstOf(task.acceptance, 5, "item", prose).join("<br>"),
  ];
  return table(["Wave", "Task", "Files", "Done when"], rows(state, cells));
}

function waves(state: RunState): string {
  if (state.waves.length === 0) return "";
  const cells = (task: RunTask, result: string): string[] => [
    task.status === "completed" ? files(task.changed) : task.status,
    result,
  ];
  const outline = state.waves.map(({ id, tasks }) => `${id}:${tasks.length}`).join(" → ");
  return details(`Waves: ${outline}`, table(["Wave", "Task", "Changed", "Verification"], rows(state, cells)));
}
