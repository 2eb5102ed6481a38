import type { Config } from "../../config/schema.ts";
import type { CommandOptions } from "../../run/temporary-repository.ts";
import { type TriedCommands, tryCommands } from "../../run/try-commands.ts";
import { describeProblem, InputError, type Parsed } from "../../text/input-error.ts";
import { escapeInvisible } from "../../text/terminal.ts";
import { type CommandDiagnosis, diagnoseCommands, listed } from "./commands.ts";
import { ok, wrong } from "./diagnosis.ts";

/** `doctor --run`: tries the project's own commands on `head` and the uncommitted work. */
export async function diagnoseByRunning(
  options: Omit<CommandOptions, "config">,
  parsed: Parsed<Config>,
  head: string,
): Promise<CommandDiagnosis[]> {
  if (!parsed.ok) {
    const fix = "Fix it, and check it with `swarmgate validate`.";
    return parsed.problems.map((problem) => wrong("config", describeProblem(problem), fix));
  }
  const config = parsed.value;
  try {
    const tried = await tryCommands({ ...options, config }, head);
    return [describeSandbox(config, tried), ...diagnoseCommands({ tried, config: config.run, env: options.env })];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.problems.map((problem) => wrong("sandbox", "No command can be started.", describeProblem(problem)));
  }
}

function describeSandbox({ run }: Config, { uncommitted, missingSubmodules }: TriedCommands): CommandDiagnosis {
  const where =
    run.sandbox === "off"
      ? "with the sandbox off"
      : `in the sandbox, with ${run.network ? "a closed" : "an open"} network`;
  // `init` writes dozens of files, so deep paths are named by their folder.
  const places = new Set(uncommitted.map((path) => /^[^/]+\/[^/]+\//.exec(path)?.[0] ?? path));
  const warnings = [
    uncommitted.length > 0 &&
      `The copy includes uncommitted files, which a run sees only once you commit them: ${listed([...places])}.`,
    missingSubmodules.length > 0 &&
      `These submodules were empty: ${listed(missingSubmodules)}. Run \`git submodule update --init --recursive\`.`,
  ];
  return {
    ...ok("sandbox", `Commands ran on a copy of the project, ${where}.`),
    warnings: warnings.filter((text) => text !== false),
  };
}

export function renderCommandDiagnoses(diagnoses: readonly CommandDiagnosis[]): string {
  const lines = diagnoses.flatMap(({ id, status, message, fix, output, warnings = [] }) => [
    `${status.padEnd(7)}  ${id}: ${message}`,
    ...[
      ...(output ? output.split("\n").map((line) => `| ${line}`) : []),
      ...warnings.map((warning) => `Warning: ${warning}`),
      ...(fix === null ? [] : [`Fix: ${fix}`]),
    ].map((line) => `         ${line}`),
  ]);
  const count = (wanted: string): number => diagnoses.filter(({ status }) => status === wanted).length;
  const summary =
    count("ok") === diagnoses.length
      ? "Your commands work. `swarmgate doctor`, without --run, checks the setup on GitHub."
      : `${count("wrong")} wrong, ${count("unknown")} unknown. The settings are in .github/swarm.yml.`;
  return [...lines.map(escapeInvisible), "", summary].join("\n");
}
