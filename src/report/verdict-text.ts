import { CHECK_NAME, type Verdict } from "../gate/verdict.ts";
import { describeProblem } from "../input/input-error.ts";
import { visible } from "./visible.ts";

/** The verdict for a terminal or a log. */
export function renderVerdictText({ state, title, approvals, next, notes, problems }: Verdict): string {
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ["", heading, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `${CHECK_NAME}: ${state}`,
    title,
    ...section("Problems", problems.map(describeProblem)),
    ...section(
      "Approvals",
      approvals.map(
        ({ by, counted, reason }) => `${by ?? "unknown"}: ${counted ? "counted" : "not counted"} (${reason})`,
      ),
    ),
    ...section("To turn it green", next),
    ...section("Why", notes),
  ]
    .map(visible)
    .join("\n");
}
