import { stringify } from "yaml";
import { code, codeBlock, details, prose, table } from "../../text/markdown.ts";
import type { Plan } from "../plan.ts";
import { SIGNAL_RULES } from "../risk/signals/index.ts";
import type { Task } from "../waves/task.ts";
import { count, firstOf, seatPersona, signalClause } from "./sentences.ts";
import { waveDiagram } from "./wave-diagram.ts";

const MAX_DEMANDS = 10;
const FILES_PER_SIGNAL = 5;
const FILES_PER_TASK = 3;

/** The folded parts of the comment. */
export function planSections(plan: Plan): string[] {
  return [evidence(plan), team(plan), waves(plan), scores(plan)].filter((section) => section !== undefined);
}

function evidence(plan: Plan): string | undefined {
  const { risk, ruleDemands, labelDemands } = plan;
  if (risk.signals.length === 0 && ruleDemands.length === 0) return undefined;
  const demands = firstOf([...ruleDemands, ...labelDemands], MAX_DEMANDS, "reason", ({ reason }) => prose(reason));
  const rows = risk.signals.map((signal) => [
    SIGNAL_RULES[signal.id].name,
    signalClause(plan, signal, { code, prose }),
    firstOf(signal.files.slice(1), FILES_PER_SIGNAL, "file", code).join("<br>"),
  ]);
  const parts = [
    demands.map((line) => `- ${line}`).join("\n"),
    rows.length > 0 && table(["Signal", "Finding", "Other files"], rows),
  ];
  const names = risk.signals.map(({ id }) => id).join(", ");
  return details(`Evidence${names && `: ${names}`}`, parts.filter(Boolean).join("\n\n"));
}

function team({ roles, team, confidence, constraints }: Plan): string {
  const rows = roles.map((seat) => [seat.role, seatPersona(seat), seat.policy, seat.why].map(prose));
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
    table(["Wave", "Kind", "In review order"], rows),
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
