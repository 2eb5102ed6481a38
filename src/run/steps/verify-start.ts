import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../text/input-error.ts";
import { UNREADABLE_REPORT } from "../reports/run-tests.ts";
import { ownStart } from "../rules/own-work.ts";
import { addRemark, type Run } from "../run.ts";
import { CHECKS, type CheckName } from "../state.ts";
import type { CommandResult } from "../verifier.ts";
import { failureOf, quoted, verifyCommand, withOneRetry } from "./commands.ts";

/** Saves a second run of the suite when a run waits for its plan's approval. It may be deleted at any time. */
export const START_RESULTS_FILE = "start-results.json";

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

    const refuse = (advice: string): InputError =>
      new InputError(
        `${advice}${state.merge?.conflicts?.length ? "" : " Nothing was spent."}\n${failureOf(result).error}`,
      );
    if (result.setupFailed) throw refuse("The project cannot be set up. Correct `run.setup`.");
    if (config.run.verify[name] === undefined && !result.tests?.length) {
      // The detected command was a guess, and this project has no suite yet.
      delete state.detectedTestCommand;
      continue;
    }
    if (result.exitCode === 127) {
      throw refuse(`A program is missing. Install it in \`run.setup\`, or correct \`run.verify.${name}\`.`);
    }
    // Repairing failed checks is what a fix is for, unless they fail without the pull request too.
    if (state.purpose === "fix") {
      const onBase = await (name === "test"
        ? verifier.runTests(state.base, command)
        : verifier.run(state.base, command));
      if (state.base === ownStart(state) || !onBase.exitCode || onBase.setupFailed) continue;
    }
    failing.push(name);
    // A report names the tests that failed, and the summary lists them.
    if (!result.tests) addRemark(run, `\`run.verify.${name}\` failed before the run.`);
  }
  if (state.detectedTestCommand) remarkOnDetectedCommand(run, state.detectedTestCommand);
  state.failingBefore = failing;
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
