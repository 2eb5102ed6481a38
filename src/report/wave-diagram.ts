import { PHASES, type Phase } from "../waves/task.ts";
import type { Wave } from "../waves/waves.ts";

const PHASE_NAMES: Readonly<Record<Phase, string>> = { T: "Tests", I: "Implementation", D: "Delivery", R: "Clean-up" };

/**
 * Mermaid source with a box for each phase and a line in it for each wave, which stays legible however many waves
 * there are. It holds only wave ids and kinds of task: no path or title can reach Mermaid.
 */
export function waveDiagram(waves: readonly Wave[]): string {
  const phases = PHASES.filter((phase) => waves.some((wave) => wave.phase === phase));
  const boxes = phases.map((phase) => {
    const lines = waves.filter((wave) => wave.phase === phase).map(waveLine);
    return `  ${phase}("<b>${PHASE_NAMES[phase]}</b><br>${lines.join("<br>")}")`;
  });
  return ["flowchart LR", ...boxes, `  ${phases.join(" --> ")}`].join("\n");
}

function waveLine({ id, tasks }: Wave): string {
  const kinds = [...new Set(tasks.map(({ kind }) => kind))].map((kind) => {
    const { length } = tasks.filter((task) => task.kind === kind);
    return length > 1 ? `${kind} ×${length}` : kind;
  });
  return `${id}: ${kinds.join(", ")}`;
}
