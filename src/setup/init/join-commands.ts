import { quote } from "shlex";
import type { CommandKey, Line } from "./project-commands.ts";

/** A value for the config or a workflow, and where it came from. */
export interface Learned<T> {
  readonly value: T;
  readonly source: string;
}

export const sourcesOf = (items: readonly { source: string }[]): string =>
  [...new Set(items.map(({ source }) => source))].join("; ");

/** The lines of all projects as one shell command. Undefined if there is none. */
export function joinLines(key: CommandKey, all: readonly Line[]): Learned<string> | undefined {
  const lines = all.filter(
    (line, at) => all.findIndex((it) => it.folder.path === line.folder.path && it.text === line.text) === at,
  );
  if (lines.length === 0) return undefined;
  const runsTests = key === "test" || key === "test_files";
  const parts = (runsTests ? lines.map((line) => [line]) : runsInOneFolder(lines)).map((group) => {
    const folder = group[0]?.folder.path ?? ".";
    const text = withoutRepeatedActivation(group.map((line) => line.text));
    return folder === "."
      ? text
      : `(cd ${quote(folder.replace(/^-/, "./-"))} && ${text.replace("{files}", () => `{files:${folder}}`)})`;
  });
  // One project's failing test must not keep the next one's tests from running.
  const value =
    runsTests && parts.length > 1
      ? [...parts.map((part) => `${part} || failed=1`), '[ -z "$failed" ]'].join("\n")
      : parts.join(parts.length > 1 ? " &&\n" : "");
  return { value, source: sourcesOf(lines) };
}

function runsInOneFolder(lines: readonly Line[]): Line[][] {
  const groups: Line[][] = [];
  for (const line of lines) {
    const last = groups.at(-1);
    if (last?.[0]?.folder.path === line.folder.path) last.push(line);
    else groups.push([line]);
  }
  return groups;
}

function withoutRepeatedActivation(texts: readonly string[]): string {
  const commands = texts.flatMap((text) => text.split(/(?<=^\. \S+\/activate) && /));
  return commands
    .filter((command, at) => !command.endsWith("/activate") || commands.indexOf(command) === at)
    .join(" && ");
}
