import { stringify } from "yaml";
import { code, codeBlock, details, prose, table } from "../../text/markdown.ts";
import type { Plan } from "../plan.ts";

import type { Signal } from "../risk/risk.ts";
import { SIGNAL_RULES } from "../risk/signals/index.ts";
import type { Task } from "../waves/task.ts";
import { PHASES, type Phase } from "../waves/task.ts";
import type { Wave } from "../waves/waves.ts";
import { count, firstOf, roleCells, type Style, signalClause } from "./sentences.ts";

const MAX_REASONS = 10;
const FILES_PER_SIGNAL = 4;
const FILES_PER_TASK = 3;

/** The folded parts of the comment. */
export function planSections(plan: Plan, style: Style): string[] {
  return [evidence(plan, style), team(plan), waves(plan), scores(plan)].filter((section) => section !== undefined);
}

function evidence(plan: Plan, style: Style): string | undefined {
  const { risk, ruleMinimums, labelMinimums, history } = plan;
  if (risk.signals.length + ruleMinimums.length + history.length === 0) return undefined;
  const minimums = firstOf([...ruleMinimums, ...labelMinimums], MAX_REASONS, "reason", ({ reason }) => prose(reason));
  const placeIn = ({ lines }: Signal, file: string): string => {
    const line = lines.find((candidate) => candidate.file === file);
    return line ? style.line(line) : code(file);
  };
  const rows = [
    ...risk.signals.map((signal) => [
      SIGNAL_RULES[signal.id].name,
      signalClause(plan, signal, style),
      firstOf(signal.files.slice(1), FILES_PER_SIGNAL, "file", (file) => placeIn(signal, file)).join("<br>"),
    ]),
    ...history
      .slice(0, FILES_PER_SIGNAL)
      .map(({ file, reason, commit }) => ["History", `${code(file)} ${prose(reason)} (${style.commit(commit)})`, ""]),
  ];
  const parts = [
    minimums.map((line) => `- ${line}`).join("\n"),
    rows.length > 0 && table(["Signal", "Reason", "Other files"], rows),
  ];
  const names = [...risk.signals.map(({ id }) => id), ...(history.length > 0 ? ["history"] : [])].join(", ");
  return details(`Evidence${names && `: ${names}`}`, parts.filter(Boolean).join("\n\n"));
}

function team({ roles, team, confidence, constraints }: Plan): string {
  const rows = roles.map((role) => roleCells(role).map(prose));
  const parts = [
    table(["Role", "Persona", "Policy", "Why"], rows),
    confidence !== "LOW" && `Best fit for a single task: ${prose(team.join(", "))} (confidence ${confidence}).`,
    constraints.length > 0 && `Constraints: ${firstOf(constraints, 5, "constraint", prose).join("; ")}`,
  ];
  return details(`Team: ${count(roles.length, "role")}`, parts.filter(Boolean).join("\n\n"));
}

function waves({ waves, summary }: Plan): string | undefined {
  if (waves.length === 0) return undefined;
  const rows = waves.flatMap(({ id, tasks }) =>
    tasks.map((task, index) => [index === 0 ? `**${id}**` : "", task.kind, taskCell(task)]),
  );
  const unlisted = waves
    .flatMap(({ tasks }) => tasks.map(({ files }) => files.length))
    .reduce((sum, files) => sum + (files > FILES_PER_TASK ? files : 0), 0);
  const parts = [
    codeBlock("mermaid", waveDiagram(waves)),
    table(["Wave", "Kind", "Files"], rows),
    unlisted > 0 && `The names of ${count(unlisted, "file")} are left out. \`swarmgate plan --json\` lists them all.`,
  ];
  return details(`Waves: ${summary}`, parts.filter(Boolean).join("\n\n"));
}

function taskCell({ title, files }: Task): string {
  return files.length === 0 || files.length > FILES_PER_TASK ? prose(title) : files.map(code).join("<br>");
}

function scores({ score_export }: Plan): string {
  return details("score_export", codeBlock("yaml", stringify({ score_export })));
}

const PHASE_NAMES: Readonly<Record<Phase, string>> = { T: "Tests", I: "Implement", D: "Deliver", R: "Clean up" };

/** With more boxes in a row, GitHub shrinks the text until it cannot be read. */
const MAX_BOXES = 5;

interface Box {
  readonly id: string;
  readonly phase: Phase;
  readonly lines: readonly string[];
}

/**
 * Returns Mermaid source. It holds only wave ids and task kinds, so that no untrusted path or title reaches Mermaid.
 */
function waveDiagram(waves: readonly Wave[]): string {
  const boxes =
    waves.length <= MAX_BOXES ? waves.map((wave) => ({ ...wave, lines: countKinds(wave) })) : byPhase(waves);
  return [
    "flowchart LR",
    ...boxes.map(({ id, phase, lines }) => `  ${id}("<b>${id}: ${PHASE_NAMES[phase]}</b><br>${lines.join("<br>")}")`),
    `  ${boxes.map(({ id }) => id).join(" --> ")}`,
  ].join("\n");
}

function byPhase(waves: readonly Wave[]): Box[] {
  return PHASES.map((phase) => ({
    id: phase,
    phase,
    lines: waves.filter((wave) => wave.phase === phase).map((wave) => `${wave.id}: ${countKinds(wave).join(", ")}`),
  })).filter(({ lines }) => lines.length > 0);
}

function countKinds({ tasks }: Wave): string[] {
  return [...new Set(tasks.map(({ kind }) => kind))].map((kind) => {
    const { length } = tasks.filter((task) => task.kind === kind);
    return length > 1 ? `${kind} ×${length}` : kind;
  });
}
