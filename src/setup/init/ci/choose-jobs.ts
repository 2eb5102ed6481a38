import type { CiCommand } from "./commands.ts";
import type { CiJob } from "./jobs.ts";

const word = (words: string): RegExp => new RegExp(`(^|[^a-z])(${words})([^a-z]|$)`, "i");

const DEPLOYS = word("deploy(ment)?|publish|release|preview|autofix|pages");
/** Jobs that test something other than the product, or need more than a shell. */
const SPECIAL = word(
  "e2e|end.to.end|browsers?|playwright|cypress|nightly|canary|miri|bench(marks?)?|fuzz|wasm|cross(?!.platform)|" +
    "no.?std|docs?|examples?|deno|bun|docker|codeql|copilot|smoke",
);
/** Jobs that repeat the tests with other versions. */
const VARIANT = word("next|msrv|min(imal|imum)?|old(est)?|legacy|compat(ibility)?|versions|builds");
const SLOW = word("integration|coverage|cov");
const PLAIN = /^(unit.?)?tests?$|^(ci|build|main)$/i;

/** Whether commands may be taken from it. A job that names an environment, or is named for a release, deploys. */
export function isEverydayJob({ names: [id, , file], isOnLinux, hasEnvironment }: CiJob): boolean {
  const deploys = DEPLOYS.test(id) || (DEPLOYS.test(file) && !word("ci|tests?").test(`${id} ${file}`));
  return isOnLinux && !hasEnvironment && !deploys;
}

const allNames = ({ names }: CiJob): string => names.join(" ").replace(/\$\{\{.*?\}\}/g, "");

export function isSpecialJob(job: CiJob): boolean {
  return SPECIAL.test(allNames(job)) || job.steps.some((step) => /nightly/.test(`${step.uses} ${step.with.toolchain}`));
}

/** Its tests are taken only if no other job has any. */
export const isVariantJob = (job: CiJob): boolean => VARIANT.test(allNames(job));

/** Lower is better. */
function rank(job: CiJob): number {
  const [id, , file] = job.names;
  const faults = [isVariantJob(job), SLOW.test(allNames(job)), !PLAIN.test(id), !PLAIN.test(file)];
  return faults.reduce((sum, fault) => 2 * sum + Number(fault), 0);
}

/** The commands with their jobs in order of preference. Each job's own order stays. */
export function bestJobsFirst(commands: readonly CiCommand[]): CiCommand[] {
  return commands.toSorted((a, b) => rank(a.job) - rank(b.job));
}

/** CI often repeats a command with other options. One of each is kept: with `--all-features`, or else the first. */
export function withoutRepeats(commands: readonly CiCommand[]): CiCommand[] {
  const kept = new Map<string, CiCommand>();
  const coversAll = ({ words }: CiCommand): boolean => words.includes("--all-features");
  for (const command of commands) {
    const line = command.words.join(" ").replace(/^(p?npm|yarn) run /, "$1 ");
    const key =
      /^(cargo|go) \w+/.exec(line)?.[0] ??
      (/^(uv|poetry|python\S*|npx|p?npm) (run )?-/.test(line) ? line : line.split(" -")[0]) ??
      line;
    const earlier = kept.get(key);
    if (!earlier || (coversAll(command) && !coversAll(earlier))) kept.set(key, command);
  }
  return [...kept.values()];
}
