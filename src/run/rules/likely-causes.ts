import { LOWEST_FORWARDED_PORT } from "../../config/network.ts";
import type { RunConfig } from "../../config/schema.ts";

// Why a setup or verify command failed, where its output shows that the sandbox or the config is the cause.

export interface Cause {
  /** `internet` may be a test's own need. Each other kind means that the project is not set up as its tests expect. */
  readonly kind: "program" | "port" | "variable" | "path" | "internet";
  /** The cause, and what to do about it. */
  readonly advice: string;
}

export interface FailedCommand {
  /** Its key in the config, such as `run.verify.lint`. */
  readonly key: string;
  readonly command: string;
  readonly exitCode: number | null;
  readonly output: string;
}

export interface Surroundings {
  readonly config: RunConfig;
  /** The variables of the user's own shell. */
  readonly isSet: (name: string) => boolean;
  /** Those of them that setup and verify commands get. */
  readonly isPassed: (name: string) => boolean;
  /** Tokens of GitHub and of model providers, which these commands never get. */
  readonly isWithheld: (name: string) => boolean;
}

const MISSING_PROGRAM = [
  /(?:sh|line \d+|: \d+): ([\w./+-]{1,100}): (?:(?:command )?not found|No such file or directory)$/m,
  /^(?:make(?:\[\d+\])?|(?:\/usr\/bin\/)?env): [‘']?([\w./+-]{1,100})[’']?: (?:No such file or directory|Command not found)$/m,
  /\bspawn(?:Sync)? ([\w./+-]{1,100}) ENOENT/,
  /exec: "([\w./+-]{1,100})": executable file not found/,
  /npx canceled due to missing packages.{0,40}\["(@?[\w./-]{1,100})@/,
  /(?:[Cc]ommand not found:|no such command:) `?([\w./+-]{1,100})/,
  /python[\d.]*: No module named ([\w.]{1,100})$/m,
];
const MISSING_SCRIPT = /Missing script: "?([\w:.-]{1,100})|No rule to make target [`']([\w:.-]{1,100})'\. /;
const REFUSED_CONNECTION = /ECONNREFUSED|[Cc]onnection refused|Can't reach database server|Connect call failed/;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\b.{0,30}?(?::|port[ =]|', )`?(\d{2,5})\b/;
const NO_ROUTE =
  /EAI_AGAIN|ENETUNREACH|Network is unreachable|Temporary failure in name resolution|UnknownHostException/;
const NO_DOCKER = /connect to the [Dd]ocker (?:daemon|API)|Could not find a (?:valid Docker|working container)/;
const READ_ONLY = /^.{0,500}(?:EROFS|[Rr]ead-only file system).{0,500}/m;

/** With an underscore, since a word in capitals alone is more often a constant or a level of logging. */
const NAME = String.raw`([A-Z][A-Z\d]{0,30}(?:_[A-Z\d]{1,30}){1,8})`;
const MISSING_VARIABLE = [
  String.raw`(?:replace env in config: \$\{|KeyError: '|key not found: "|[Ee]nvironment variable not found:? \(?)${NAME}`,
  String.raw`\b${NAME}["'\x60]?:? (?:environment variable |env var |variable )?(?:is |was )?(?:not set|unset|required|missing|must be set|unbound variable|parameter (?:null or )?not set)`,
  String.raw`(?:[Mm]issing|[Ss]et the)(?: required)?(?: env(?:ironment)?(?: var(?:iable)?s?)?)?:? ["'\x60]?${NAME}\b`,
].map((source) => new RegExp(source, "g"));
const MAX_VARIABLES = 3;
/** A title such as "falls back if DATABASE_URL is missing" says nothing about this failure. */
const PASSED_TEST = /^[ \t]*(?:[✔✓√▶]|ok \d|# Subtest:|--- PASS:).*/gm;

export function likelyCauses(failed: FailedCommand, surroundings: Surroundings): Cause[] {
  const rest = { ...failed, output: failed.output.replace(PASSED_TEST, "") };
  return [missingProgram, missingVariables, closedPort, sandboxLimits].flatMap((find) => find(rest, surroundings));
}

function missingProgram({ key, exitCode, output }: FailedCommand): Cause[] {
  const script = MISSING_SCRIPT.exec(output)?.slice(1).find(Boolean);
  if (script) return [{ kind: "program", advice: `The project has no script \`${script}\`. Correct \`${key}\`.` }];
  const program = MISSING_PROGRAM.map((pattern) => pattern.exec(output)?.[1]).find(Boolean);
  if (program === undefined && exitCode !== 127) return [];
  const name = program ? `: \`${program}\`` : "";
  const where = key === "run.setup" ? "on this machine" : "in `run.setup` or on this machine";
  return [{ kind: "program", advice: `A program is missing${name}. Install it ${where}, or correct \`${key}\`.` }];
}

function missingVariables({ command, output }: FailedCommand, surroundings: Surroundings): Cause[] {
  const { config, isSet, isPassed, isWithheld } = surroundings;
  const namesIn = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = ""]) => name);
  // `${NAME:-default}` needs no value, and neither does a variable that the command sets itself.
  const read = namesIn(command, new RegExp(String.raw`\$\{?${NAME}\b(?!:?[-+=])`, "g"));
  const names = new Set([...MISSING_VARIABLE.flatMap((pattern) => namesIn(output, pattern)), ...read]);
  const adviceOn = (name: string): string => {
    if (isWithheld(name)) return `Setup and verify commands never get \`${name}\`. Make the command work without it.`;
    if (isSet(name)) return `\`${name}\` is set here, but commands get only listed variables. Add it to \`run.env\`.`;
    const list = config.env.includes(name) ? "" : ", and add its name to `run.env`";
    return `The variable \`${name}\` is not set. Set it${list}.`;
  };
  return [...names]
    .filter((name) => !isPassed(name) && !command.includes(`${name}=`))
    .slice(0, MAX_VARIABLES)
    .map((name) => ({ kind: "variable", advice: adviceOn(name) }));
}

function closedPort({ output }: FailedCommand, { config: { network } }: Surroundings): Cause[] {
  const port = output
    .split("\n")
    .filter((line) => REFUSED_CONNECTION.test(line))
    .map((line) => Number(LOCAL_PORT.exec(line.slice(0, 1000).replaceAll("::1", "localhost"))?.[1]))
    .find((number) => number >= LOWEST_FORWARDED_PORT);
  if (port === undefined) return [];
  const advice =
    network && !network.ports.includes(port)
      ? `The closed network keeps port ${port} of this machine out of reach. Add it to \`run.network.ports\`, and start the service that listens there.`
      : `Nothing answers on port ${port}. Start the service that listens there.`;
  return [{ kind: "port", advice }];
}

function sandboxLimits({ output }: FailedCommand, { config }: Surroundings): Cause[] {
  if (config.sandbox === "off") return [];
  const readOnly = READ_ONLY.exec(output)?.[0];
  const path = /[\s'"‘](\/[\w./@+-]{1,200})/.exec(readOnly ?? "")?.[1];
  const causes: (Cause | false)[] = [
    readOnly !== undefined && {
      kind: "path",
      advice: `The sandbox keeps ${path ? `\`${path}\`` : "a path outside the project"} read-only. Write inside the project instead, or add the folder to \`run.writable\`.`,
    },
    NO_DOCKER.test(output) && {
      kind: "program",
      advice:
        "Docker cannot be reached from the sandbox. Start the containers beforehand, and use a command that only connects to them.",
    },
    Boolean(config.network) &&
      NO_ROUTE.test(output) && {
        kind: "internet",
        advice:
          "A program tried to reach the internet without the closed network's proxy. Have it use `HTTPS_PROXY` and add the host to `run.network.allow`, or set `run.network: open`.",
      },
  ];
  return causes.filter((cause) => cause !== false);
}
