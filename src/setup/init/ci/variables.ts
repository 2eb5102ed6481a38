import { quote } from "shlex";
import { type CiCommand, isShareable } from "./commands.ts";
import type { CiJob, Variables } from "./jobs.ts";

/** Variables that only shape CI's log or its runner, or that the sandbox sets itself. */
const NOT_NEEDED =
  /^(CI|FORCE_COLOR|NO_COLOR|CLICOLOR\w*|PY_COLORS|TERM|CARGO_TERM_\w+|CARGO_INCREMENTAL|HOME|PATH|GOPATH|TMPDIR|GITHUB_\w+|GH_\w+|ACTIONS_\w+|RUNNER_\w+|\w*CACHE\w*(DIR|FOLDER|PATH)|RUSTC_WRAPPER|SCCACHE_\w+)$|\W/;
/** These would also change how packages are installed, or how an agent's CLI runs, so they stay on their command. */
const STAYS_ON_COMMAND = /^(NODE_ENV|NODE_OPTIONS|PYTHONPATH|LD_\w+)$/;

/** In a container job, a service's name is its host. The agents' job reaches it on localhost. */
function onLocalhost(value: string, { isInContainer, services }: CiJob, name: string): string {
  const hosts = isInContainer ? Object.keys(services) : [];
  if (/HOST|SERVER/.test(name) && hosts.includes(value)) return "localhost";
  return value.replace(/(?<=@|:\/\/)[\w-]+(?=:\d|\/|$)/g, (host) => (hosts.includes(host) ? "localhost" : host));
}

/** The variables of a command's step that are needed and may be written down. */
export function copiedVariables({ step, job }: Pick<CiCommand, "step" | "job">): Variables {
  const copied = Object.entries(step.variables).filter(
    ([name, value]) => !NOT_NEEDED.test(name) && isShareable(name, value),
  );
  return Object.fromEntries(copied.map(([name, value]) => [name, onLocalhost(value, job, name)]));
}

/** The names of those that a command's step has, and that cannot be copied. */
export function withheldVariables({ step }: CiCommand): string[] {
  return Object.entries(step.variables).flatMap(([name, value]) =>
    NOT_NEEDED.test(name) || isShareable(name, value) ? [] : [name],
  );
}

/** What the tests' steps set, for `run.variables`. Where two differ, the first wins and the other keeps its own. */
export function sharedVariables(tests: readonly CiCommand[]): Variables {
  const entries = tests.flatMap((test) => Object.entries(copiedVariables(test)));
  const first = entries.filter(([name], at) => entries.findIndex(([other]) => other === name) === at);
  return Object.fromEntries(first.filter(([name]) => !STAYS_ON_COMMAND.test(name)));
}

/** The command, with those of its step's variables that `shared` does not give it. */
export function withOwnVariables(command: CiCommand, shared: Variables): CiCommand {
  // What a workflow sets for all its jobs is seldom meant for its linter.
  const isNeeded = (name: string, value: string): boolean =>
    command.purpose === "test" ||
    command.job.workflowVariables[name] !== value ||
    command.words.join(" ").includes(name);
  const own = Object.entries(copiedVariables(command)).filter(
    ([name, value]) => shared[name] !== value && isNeeded(name, value),
  );
  return {
    ...command,
    assignments: [...own.map(([name, value]) => `${name}=${quote(value)}`), ...command.assignments],
  };
}
