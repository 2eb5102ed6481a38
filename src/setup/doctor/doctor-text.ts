import { visible } from "../../report/visible.ts";
import type { Finding } from "./finding.ts";

export function renderFindings(repository: string, findings: readonly Finding[]): string {
  const count = (status: Finding["status"]): number => findings.filter((it) => it.status === status).length;
  const summary =
    count("ok") === findings.length ? "nothing is wrong." : `${count("wrong")} wrong, ${count("unknown")} unknown.`;
  return [
    ...findings.flatMap(({ status, message, fix }) => [
      `${status.padEnd(7)}  ${visible(message)}`,
      ...(fix === null ? [] : [`         Fix: ${visible(fix)}`]),
    ]),
    "",
    `${repository}: ${summary}`,
  ].join("\n");
}
