import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../text/input-error.ts";
import { explainFailure } from "../explain-failure.ts";
import { UNREADABLE_REPORT } from "../reports/run-tests.ts";
import { ownStart } from "../rules/own-work.ts";
import { addRemark, type Run } from "../run.ts";
import { CHECKS, type CheckName } from "../state.ts";
import { TEST_FILES_FIX, tryTestFiles } from "../try-test-files.ts";
import type { CommandResult } from "../verifier.ts";
import { failureOf, quoted, verifyCommand, withOneRetry } from "./commands.ts";

/** Saves a second run of the suite when a run waits for its plan's approval. It may be deleted at any time. */
export const START_RESULTS_FILE = "start-results.json";

const NO_SUITE = { command: "", exitCode: null };

/** Tries the checks before any agent starts. @throws InputError if nothing could ever be verified. */
export async function verifyStart(run: Run): Promise<void> {
  const { state, config, verifier } = run;
  state.detectedTestCommand =
    config.run.verify.test === undefined ? (await run.detectCommands(ownStart(state))).verify.test : undefined;
  const failing: CheckName[] = [];
  for (const name of CHECKS) {
    const command = verifyCommand(run, name);
    if (command === undefined) continue;
    const result =
      name === "test"
        ? await run.startResults()
        : await withOneRetry(run, (round) => verifier.run(ownStart(state), command, round));
    if (!result || result.exitCode === 0) continue;

    if (result.setupFailed) throw setupError(run, result);
    if (config.run.verify[name] === undefined && !result.tests?.length) {
      // The detected command was a guess, and this project has no suite yet.
      delete state.detectedTestCommand;
      continue;
    }
    const causes = causesOf(run, `run.verify.${name}`, result);
    if (result.exitCode === 127) throw startError(run, causes, result);
    // Repairing failed checks is what a fix is for, unless they fail without the pull request too.
    if (state.purpose === "fix") {
      const onBase = await (name === "test"
        ? verifier.runTests(state.base, command)
        : verifier.run(state.base, command));
      if (state.base === ownStart(state) || !onBase.exitCode || onBase.setupFailed) continue;
    }
    failing.push(name);
    // A report names the tests that failed, and the summary lists them.
    if (!result.tests || causes.length > 0)
      addRemark(run, [`\`run.verify.${name}\` failed before the run.`, ...causes].join(" "));
  }
  if (state.detectedTestCommand) remarkOnDetectedCommand(run, state.detectedTestCommand);
  await verifyTestFiles(run);
  state.failingBefore = failing;
}

/** If `verify.test_files` cannot run a test that passes, the run does without it where the whole suite can stand in. */
async function verifyTestFiles(run: Run): Promise<void> {
  const { state, config } = run;
  const template = config.run.verify.test_files;
  if (template === undefined) return;
  const suite = verifyCommand(run, "test") === undefined ? undefined : await run.startResults();
  const trials = await tryTestFiles(run, ownStart(state), template, suite ?? NO_SUITE);
  const failedSetup = trials.find(({ result }) => result.setupFailed);
  if (failedSetup) throw setupError(run, failedSetup.result);
  const broken = trials.find(
    ({ problem, isKnownToPass, result }) => problem && (isKnownToPass || result.exitCode === 127),
  );
  if (!broken) return;

  const causes = causesOf(run, "run.verify.test_files", broken.result);
  // A suite that fails already, and reports no single tests, cannot show that a new test is red.
  if (!suite?.tests && suite?.exitCode !== 0) throw startError(run, causes, broken.result);
  state.brokenTestFiles = template;
  const problem = `Before any change, \`run.verify.test_files\` ${broken.problem}.`;
  addRemark(run, `${problem} The whole suite ran in its place, which is slower.`);
  addRemark(run, `${causes.join(" ") || TEST_FILES_FIX} \`swarmgate doctor --run\` shows its output.`);
}

function causesOf({ config, env }: Run, key: string, result: CommandResult): string[] {
  return explainFailure({ ...result, key }, config.run, env).map(({ advice }) => advice);
}

function setupError(run: Run, result: CommandResult): InputError {
  const causes = causesOf(run, "run.setup", { ...result, command: run.config.run.setup ?? "" });
  const advice = causes.length > 0 ? causes : ["Correct `run.setup`."];
  return startError(run, ["The project cannot be set up.", ...advice], result);
}

function startError({ state }: Run, sentences: readonly string[], result: CommandResult): InputError {
  const spent = state.merge?.conflicts?.length ? "" : " Nothing was spent.";
  return new InputError(
    `${sentences.join(" ")}${spent} \`swarmgate doctor --run\` tries these commands with no agent.\n${failureOf(result).error}`,
  );
}

export function remarkOnDetectedCommand(run: Run, command: string): void {
  addRemark(run, `\`run.verify.test\` is not set, so the tests ran with ${quoted(command)}.`);
}

/** The suite on the commit that the run's own work starts from. Undefined if there is no test command. */
export async function measureStart(run: Run): Promise<CommandResult | undefined> {
  const command = verifyCommand(run, "test");
  if (command === undefined) return undefined;
  const file = join(run.folder, START_RESULTS_FILE);
  const saved: CommandResult | undefined = await readFile(file, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  if (saved?.command === command) return saved;

  const start = (round: number): Promise<CommandResult> => run.verifier.runTests(ownStart(run.state), command, round);
  const first = await start(0);
  const unreadable = first.tests?.find(({ id }) => id === UNREADABLE_REPORT);
  if (unreadable) {
    run.verifier.ignoreReports();
    addRemark(run, `Only exit codes are used. Before the run: ${unreadable.message}`);
    return withOneRetry(run, start);
  }
  const result = first.tests ? first : await withOneRetry(run, start);
  await writeFile(file, JSON.stringify(result));
  return result;
}
