import { stringify } from "yaml";
import type { Plan } from "../plan/plan.ts";
import type { Task } from "../waves/task.ts";
import { code, codeBlock, details, prose, table } from "./markdown.ts";
import { count, firstOf, SIGNAL_NAMES, seatPersona } from "./plan-wording.ts";
import { waveDiagram } from "./wave-diagram.ts";

const FILES_PER_SIGNAL = 8;
const FILES_PER_TASK = 3;

/** The folded parts of the comment. */
export function planSections(plan: Plan): string[] {
  return [signals(plan), team(plan), waves(plan), scores(plan)].filter((section) => section !== undefined);
}

function signals({ risk, ruleDemands }: Plan): string | undefined {
  if (risk.signals.length === 0 && ruleDemands.length === 0) return undefined;
  const rows = risk.signals.map(({ id, files, reason }) => [
    SIGNAL_NAMES[id],
    prose(reason),
    fileList(files, FILES_PER_SIGNAL),
  ]);
  const rules = firstOf(ruleDemands, 10, "rule", ({ reason }) => prose(reason)).map((line) => `- ${line}`);
  const names = risk.signals.map(({ id }) => id).join(", ");
  const body = [rules.join("\n"), rows.length > 0 && table(["Signal", "Finding", "Files"], rows)];
  return details(`Evidence${names && `: ${names}`}`, body.filter(Boolean).join("\n\n"));
}

function team({ roles, team, confidence, constraints }: Plan): string {
  const rows = roles.map((seat) => [seat.role, seatPersona(seat), seat.policy, seat.why].map(prose));
  const parts = [
    table(["Role", "Persona", "Policy", "Why"], rows),
    team.length > 0 && `Best fit for a single task: ${prose(team.join(", "))} (confidence ${confidence}).`,
    constraints.length > 0 && `Constraints: ${firstOf(constraints, 5, "constraint", prose).join("; ")}`,
  ];
  return details(`Team: ${count(roles.length, "role")}`, parts.filter(Boolean).join("\n\n"));
}

function waves({ waves, summary }: Plan): string | undefined {
  if (waves.length === 0) return undefined;
  const rows = waves.flatMap(({ id, tasks }) =>
    tasks.map((task, index) => [index === 0 ? `**${id}**` : "", task.kind, taskCell(task)]),
  );
  const parts = [
    waves.length > 1 && codeBlock("mermaid", waveDiagram(waves)),
    table(["Wave", "Kind", "In review order"], rows),
  ];
  return details(`Waves: ${summary}`, parts.filter(Boolean).join("\n\n"));
}

function taskCell({ title, files }: Task): string {
  if (files.length === 0) return prose(title);
  return files.length === 1 ? fileList(files, 1) : `${prose(title)}<br>${fileList(files, FILES_PER_TASK)}`;
}

function fileList(files: readonly string[], limit: number): string {
  return firstOf(files, limit, "file", code).join("<br>");
}

function scores({ score_export }: Plan): string {
  return details("score_export", codeBlock("yaml", stringify({ score_export })));
}
