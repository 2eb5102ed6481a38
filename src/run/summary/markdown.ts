import { stringify } from "yaml";
import { firstOf } from "../../plan/render/sentences.ts";
import { code, codeBlock, details, prose, table } from "../../text/markdown.ts";
import { shortened } from "../prompts/prompt.ts";
import { isTestFile } from "../rules/test-parts.ts";
import type { RunState, RunTask } from "../state.ts";
import {
  changeWords,
  evidence,
  findingPlace,
  findingState,
  gaps,
  kindAndProof,
  otherNotes,
  partialWork,
  spendCells,
  verificationWords,
} from "./wording.ts";

const MAX_LISTED = 15;
const MAX_EXPLANATIONS = 8;

export const LABELS = {
  problem: "What was wrong",
  change: "What changed",
  proof: "Proof",
  gaps: "Not done or not verified",
  lookFirst: "Where to look first",
} as const;

/** The parts of a run's summary, each as blocks of Markdown. A part may be empty. */
interface SummaryParts extends Record<keyof typeof LABELS, string[]> {
  /** Why the run stopped, and what an agent said it had left undone. */
  readonly warnings: string[];
  readonly notes: string[];
  /** Waves, documents, spend and scores. A plan that awaits approval is not folded. */
  readonly folded: string[];
}

/** A run's summary, block by block. It leads with the kind of task and its proof. */
export function summaryBlocks(state: RunState): string[] {
  const parts = summaryParts(state);
  const names = ["problem", "change", "gaps", "lookFirst"] as const;
  return [
    ...parts.warnings,
    ...parts.proof,
    ...names.flatMap((name) => labelled(name, parts[name])),
    ...parts.notes,
    ...parts.folded,
  ];
}

export function labelled(name: keyof typeof LABELS, blocks: readonly string[]): string[] {
  return blocks.length === 0 ? [] : [`**${LABELS[name]}**`, ...blocks];
}

export function summaryParts(state: RunState): SummaryParts {
  const [why, ...output] = (state.reason ?? "").split("\n");
  const awaits = state.status === "awaiting_plan_approval";
  const [tokens, cost, time] = spendCells(state.spent.total);
  const roles = Object.entries(state.spent.roles).map(([role, spend]) => [prose(role), ...spendCells(spend)]);
  const { score_export } = state.routing;
  const scores = { ...score_export, candidates: score_export.candidates.filter(({ total_score }) => total_score > 0) };
  return {
    warnings: [
      why && !awaits ? `> ${longProse(why)}` : "",
      output.length > 0 ? codeBlock("text", shortened(output.join("\n"), 3000)) : "",
      ...partialWork(state).slice(-MAX_LISTED).map(longProse),
    ].filter(Boolean),
    problem: agentWords(state.description?.problem ?? ""),
    change: firstOf(changeWords(state), MAX_EXPLANATIONS, "commit", (text) => agentWords(text).join("\n\n")),
    proof: [
      ...kindAndProof(state).map(longProse),
      ...bullets(firstOf(evidence(state), MAX_LISTED, "remark", longProse)),
    ],
    gaps: bullets(firstOf(gaps(state), MAX_LISTED, "remark", longProse)),
    lookFirst: bullets([...places(state), ...findings(state)]),
    notes: [notes(state)].filter(Boolean),
    folded: [
      awaits ? plan(state) : waves(state),
      ...Object.entries(state.documents).map(([name, text]) =>
        details(`Document: ${name.replace(/[^\w -]/g, "")}`, codeBlock("markdown", shortened(text, 8000))),
      ),
      details(`Spent: ${cost}, ${tokens} tokens, ${time}`, table(["Role", "Tokens", "Cost", "Time"], roles)),
      details("score_export", codeBlock("yaml", stringify({ score_export: scores }))),
    ].filter(Boolean),
  };
}

function bullets(lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [lines.map((line) => `- ${line}`).join("\n")];
}

/** An agent's text with its paragraphs and its list items, and no other formatting. */
function agentWords(text: string): string[] {
  return text
    .split(/\n\s*\n/)
    .map((paragraph) => {
      const [first = "", ...items] = paragraph.split(/(?:^|\n)[\t ]{0,8}[-*] +/);
      return [longProse(first), ...bullets(items.map(longProse))].filter(Boolean).join("\n");
    })
    .filter(Boolean);
}

/** The places that a checker named, and old tests that changed. Without either, the code that changed. */
function places({ description, changedTests, tasks, status, purpose }: RunState): string[] {
  if (status !== "completed" || purpose !== "build") return [];
  const named = (description?.lookFirst ?? []).map((place) =>
    [code(findingPlace(place)), longProse(place.why)].filter(Boolean).join(": "),
  );
  const oldTests = changedTests.filter((path) => !description?.lookFirst.some(({ file }) => file === path));
  if (oldTests.length > 0) named.push(`${firstOf(oldTests, 3, "file", code).join(", ")}: existing tests changed.`);
  const changed = [...new Set(tasks.flatMap((task) => task.changed))];
  const source = changed.filter((path) => !isTestFile(path));
  if (description?.lookFirst.length || (source.length === 0 && named.length > 0) || changed.length === 0) return named;
  return [firstOf(source.length > 0 ? source : changed, 5, "file", code).join(", "), ...named];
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

function findings({ findings }: RunState): string[] {
  const open = findings.toSorted((a, b) => Number(b.blocking && !b.addressed) - Number(a.blocking && !a.addressed));
  return firstOf(open, MAX_LISTED, "finding", (finding) =>
    [
      finding.file && `${code(findingPlace(finding))}:`,
      prose(finding.message),
      `(${prose(finding.by)}, ${findingState(finding)})`,
    ]
      .join(" ")
      .trim(),
  );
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
