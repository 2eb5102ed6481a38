import { escapeInvisible } from "../../text/terminal.ts";
import type { Diagnosis } from "./finding.ts";

export function renderFindings(repository: string, findings: readonly Diagnosis[]): string {
  const count = (status: Diagnosis["status"]): number => findings.filter((it) => it.status === status).length;
  const summary =
    count("ok") === findings.length ? "nothing is wrong." : `${count("wrong")} wrong, ${count("unknown")} unknown.`;
  return [
    ...findings.flatMap(({ status, message, fix }) => [
      `${status.padEnd(7)}  ${escapeInvisible(message)}`,
      ...(fix === null ? [] : [`         Fix: ${escapeInvisible(fix)}`]),
    ]),
    "",
    `${repository}: ${summary}`,
  ].join("\n");
}
