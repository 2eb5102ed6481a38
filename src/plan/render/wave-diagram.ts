import { PHASES, type Phase } from "../waves/task.ts";
import type { Wave } from "../waves/waves.ts";

const PHASE_NAMES: Readonly<Record<Phase, string>> = { T: "Tests", I: "Implement", D: "Deliver", R: "Clean up" };

/** With more boxes in a row, GitHub shrinks the text until it cannot be read. */
const MAX_BOXES = 5;

interface Box {
  readonly id: string;
  readonly phase: Phase;
  readonly lines: readonly string[];
}

/** Mermaid source. It holds only wave ids and kinds of task: no path or title can reach Mermaid. */
export function waveDiagram(waves: readonly Wave[]): string {
  const boxes = waves.length <= MAX_BOXES ? waves.map((wave) => ({ ...wave, lines: kindsIn(wave) })) : byPhase(waves);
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
    lines: waves.filter((wave) => wave.phase === phase).map((wave) => `${wave.id}: ${kindsIn(wave).join(", ")}`),
  })).filter(({ lines }) => lines.length > 0);
}

function kindsIn({ tasks }: Wave): string[] {
  return [...new Set(tasks.map(({ kind }) => kind))].map((kind) => {
    const { length } = tasks.filter((task) => task.kind === kind);
    return length > 1 ? `${kind} ×${length}` : kind;
  });
}
