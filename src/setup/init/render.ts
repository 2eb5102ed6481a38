import { escapeInvisible } from "../../text/terminal.ts";
import type { InitResult } from "./init.ts";

const CHECK_SOURCES = {
  token: "a workflow, with GITHUB_TOKEN",
  app: "a workflow, with your App's key",
  server: "your App's server",
};

export function renderInit(result: InitResult): string {
  const { check, agents, repository, files, labels, ruleset, warnings, problems, next } = result;
  const row = (status: string, what: string): string => `  ${status.padEnd(9)}  ${what}`;
  const section = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? ["", title, ...items] : [];
  const bullets = (items: readonly string[]): string[] => items.map((item) => `  - ${escapeInvisible(item)}`);
  return [
    `The check is posted by ${CHECK_SOURCES[check]}. Agents are ${agents ? "on" : "off"}.`,
    "",
    ...files.map(({ path, status }) => row(status, status === "kept" ? `${path} (yours differs)` : path)),
    ...(labels.length > 0 ? [row("created", `labels in ${repository}: ${labels.join(", ")}`)] : []),
    ...(ruleset ? [row(ruleset, `the ruleset of ${repository}`)] : []),
    ...bySource(result.learned).flatMap(([source, lines]) => section(`From ${escapeInvisible(source)}:`, lines)),
    ...section("Not carried over from your CI:", bullets(result.not_carried)),
    ...section("Not done:", bullets(problems)),
    ...section("Warnings:", bullets(warnings)),
    ...section(
      "Left to do:",
      next.map((step, index) => `  ${index + 1}. ${escapeInvisible(step)}`),
    ),
  ].join("\n");
}

function bySource(learned: InitResult["learned"]): [source: string, lines: string[]][] {
  const width = Math.max(...learned.map(({ setting }) => setting.length));
  const linesOf = ({ setting, value }: InitResult["learned"][number]): string[] =>
    value.split("\n").map((line, at) => `  ${(at === 0 ? setting : "").padEnd(width)}  ${escapeInvisible(line)}`);
  const sources = [...new Set(learned.map(({ source }) => source))];
  return sources.map((source) => [source, learned.filter((it) => it.source === source).flatMap(linesOf)]);
}
