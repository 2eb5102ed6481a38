import { join } from "shlex";
import { InputError } from "../../text/input-error.ts";
import { shortened } from "../prompts/prompt.ts";
import { dueTests, endsBuilding } from "../rules/due-tests.ts";
import { isTestFile, runnable } from "../rules/test-parts.ts";
import { addRemark, type Run } from "../run.ts";
import { CHECKS, type CheckName, type RunTask, type Verification } from "../state.ts";
import type { CommandResult } from "../verifier.ts";
import type { Failure } from "./turn-spec.ts";

const MAX_OUTPUT = 6000;
const FIELDS = { test: "tests", typecheck: "typeCheck", lint: "lint", build: "build" } as const;

export interface Verified {
  readonly verification: Verification;
  readonly failure?: Failure;
}

export function unverified(): Verification {
  return {
    typeCheck: "skipped",
    tests: "skipped",
    lint: "skipped",
    build: "skipped",
    timestamp: new Date().toISOString(),
  };
}

/** `verify.test_files` for these files, if it is set and there are any. */
export function testFilesCommand({ config }: Run, files: readonly string[]): string | undefined {
  const quoted = join(files.map((file) => file.replace(/^-/, "./-")));
  return files.length > 0
    ? config.run.verify.test_files?.split(/"\{files\}"|'\{files\}'|\{files\}/).join(quoted)
    : undefined;
}

export function failureOf({ command, output, exitCode }: CommandResult): Failure {
  const verb = exitCode === null ? "did not end" : "failed";
  return {
    kind: "verification",
    error: `\`${shortened(command, 200)}\` ${verb}.\n${shortened(output.trim(), MAX_OUTPUT)}`,
  };
}

export async function check(run: Run, commit: string, command: string): Promise<CommandResult> {
  const outcome = await run.verifier.run(commit, command);
  if (outcome.flaky)
    addRemark(run, `\`${shortened(command, 200)}\` is flaky: it failed, then passed on the same files.`);
  return outcome;
}

/** Tries the checks before any agent starts. @throws InputError if nothing could ever be verified. */
export async function verifyStart(run: Run): Promise<void> {
  const { state, config } = run;
  const failing: CheckName[] = [];
  for (const name of CHECKS) {
    const command = config.run.verify[name];
    const outcome = command === undefined ? undefined : await check(run, state.start, command);
    if (!outcome || outcome.exitCode === 0) continue;
    const refuse = (advice: string): InputError =>
      new InputError(`${advice} Nothing was spent.\n${failureOf(outcome).error}`);
    if (outcome.setupFailed) throw refuse("The project cannot be set up. Correct `run.setup`.");
    if (outcome.exitCode === 127)
      throw refuse(`A program is missing. Install it in \`run.setup\`, or correct \`run.verify.${name}\`.`);
    // Repairing failed checks is what a fix is for.
    if (state.purpose === "fix") continue;
    if (name === "test" && config.run.verify.test_files === undefined) {
      throw refuse(
        "The tests fail before any change. Fix them, or set `run.verify.test_files` so that new tests can be judged alone.",
      );
    }
    failing.push(name);
    addRemark(run, `\`run.verify.${name}\` failed before the run, so it could not hold the work back.`);
  }
  state.failingBefore = failing;
}

/** The whole suite, types, lint and build. */
export async function verifyAll(run: Run, commit: string): Promise<Verified> {
  const { state, config, repository } = run;
  const written = state.tasks.flatMap(({ tests }) => tests);
  const changed = (await repository.entries({ from: state.start, commit }))
    .filter(({ path, after }) => Number(after.mode) !== 0 && (written.includes(path) || isTestFile(path)))
    .map(({ path }) => path);
  // A suite that does not pick the new tests up would pass for nothing, so they are run by name as well.
  const own = state.failingBefore?.includes("test") ? changed : changed.filter((path) => written.includes(path));
  return verifyEach(run, commit, [
    ...CHECKS.map((name) => ({ name, command: config.run.verify[name], excused: state.failingBefore?.includes(name) })),
    { name: "test", command: testFilesCommand(run, runnable(own)), partial: true },
  ]);
}

/** What can be asked of the work once `finishing` is done: everything at the end, and before that what is due. */
export async function verifySoFar(run: Run, commit: string, finishing: readonly RunTask[]): Promise<Verified> {
  const { state, config } = run;
  if (endsBuilding(state.tasks, finishing)) return verifyAll(run, commit);
  const { due, later } = dueTests(state.tasks, finishing);
  return verifyEach(run, await withoutTests(run, commit, later), [
    { name: "typecheck", command: config.run.verify.typecheck, excused: state.failingBefore?.includes("typecheck") },
    { name: "test", command: testFilesCommand(run, due), partial: true },
  ]);
}

/** The commit with these tests as they were before the run. Tests that are not due may not even compile. */
export function withoutTests({ repository, state }: Run, commit: string, tests: readonly string[]): Promise<string> {
  if (tests.length === 0) return Promise.resolve(commit);
  return repository.apply({ from: commit, commit: state.start }, commit, "Set tests aside", (path) =>
    tests.includes(path),
  );
}

async function verifyEach(
  run: Run,
  commit: string,
  checks: readonly { name: CheckName; command: string | undefined; excused?: boolean | undefined; partial?: true }[],
): Promise<Verified> {
  const verification = unverified();
  for (const { name, command, excused, partial } of checks) {
    if (command === undefined) continue;
    const outcome = await check(run, commit, command);
    if (outcome.exitCode !== 0 && excused && !outcome.setupFailed) {
      verification.excused = [...(verification.excused ?? []), name];
      continue;
    }
    if (partial && verification.tests === "skipped") verification.partial = true;
    verification[FIELDS[name]] = outcome.exitCode === 0 ? "passed" : "failed";
    verification.timestamp = new Date().toISOString();
    if (outcome.exitCode !== 0) return { verification, failure: failureOf(outcome) };
  }
  return { verification };
}
