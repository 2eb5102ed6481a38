import { escapeInvisible } from "../../text/terminal.ts";
import type { RunState, RunWave } from "../state.ts";
import {
  changeWords,
  evidence,
  findingPlace,
  findingState,
  gaps,
  headlines,
  otherNotes,
  spendCells,
  statusWords,
  verificationWords,
} from "./wording.ts";

/** A run's summary for a terminal. */
export function summaryText(state: RunState): string {
  const awaits = state.status === "awaiting_plan_approval";
  const spend = [...Object.entries(state.spent.roles), ["in all", state.spent.total] as const];
  const width = Math.max(...spend.map(([role]) => role.length));
  const section = (heading: string, lines: readonly string[]): string =>
    lines.length === 0 ? "" : [heading, ...lines.map((line) => `  ${escapeInvisible(line)}`)].join("\n");
  return [
    [
      `Run ${state.id} (${state.recipe}) ${statusWords(state)}.`,
      awaits || state.status === "cancelled" ? "" : state.reason,
    ]
      .filter(Boolean)
      .join("\n"),
    headlines(state).map(escapeInvisible).join("\n"),
    section("Stories", awaits ? state.stories.map(({ id, title }) => `${id}  ${title}`) : []),
    section(
      awaits ? "Plan" : "Waves",
      state.waves.flatMap((wave) => waveLines(state, wave, awaits)),
    ),
    section("What changed", [state.description?.problem ?? "", ...changeWords(state)].filter(Boolean).map(oneLine)),
    section("Evidence", evidence(state)),
    section("Not done or not verified", gaps(state).map(oneLine)),
    section(
      "Findings",
      state.findings.map((one) => `${findingPlace(one)} ${one.message} (${one.by}, ${findingState(one)})`.trim()),
    ),
    section(
      "Notes from the agents",
      otherNotes(state).map(({ role, text }) => `${role}: ${oneLine(text)}`),
    ),
    section(
      "Spent",
      spend.map(([role, amount]) => {
        const [tokens, cost, time] = spendCells(amount);
        return `${role.padEnd(width)}  ${tokens.padStart(10)} tokens  ${cost.padStart(7)}  ${time}`;
      }),
    ),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ");
}

function waveLines({ tasks }: RunState, wave: RunWave, inFull: boolean): string[] {
  const heading = inFull ? wave.id : `${wave.id}  ${verificationWords(wave.verification) || wave.status}`;
  const lines = tasks
    .filter(({ id }) => wave.tasks.includes(id))
    .flatMap(({ title, files, changed, status, acceptance }) =>
      inFull
        ? [`  ${title}: ${files.join(", ") || "any file"}`, ...acceptance.map((line) => `    - ${line}`)]
        : [`  ${title}: ${status === "completed" ? changed.join(", ") : status}`],
    );
  return [heading, ...lines];
}
