import { testerResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial } from "../prompts/material.ts";
import { ownStart } from "../rules/own-work.ts";
import { roleFor } from "../rules/stages.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import type { RedRun } from "../state.ts";
import { measureRed, writtenTests } from "./measure-red.ts";
import { runWithRetries } from "./run-with-retries.ts";
import type { Failure } from "./turn-spec.ts";
import { kindAt, verifyAll } from "./verify.ts";
import { testsWithoutCode } from "./verify-tests.ts";
import { noteTesterWork } from "./write-tests.ts";

/** The key in `redRuns` of a failure that was measured after the code was written. */
const WHOLE = "whole";
const LATE_TESTS = "late-tests";

/**
 * Holds the real diff against its kind. A change of behaviour needs a test that fails without it, and the tester is
 * asked for one if there is none. This runs after every stage, since later roles write too. @throws Stop
 */
export async function proveKind(run: Run): Promise<void> {
  const { state } = run;
  const { kind, mismatch } = await kindAt(run, state.head);
  Object.assign(state, { kind, kindMismatch: mismatch });
  const isRecorded = state.red === "seen" && Object.keys(state.redRuns).length > 0;
  if (kind !== "behaviour" || isRecorded || state.red === "waived") return;

  delete state.redRuns[WHOLE];
  const measured = await redWithoutCode(run, state.head);
  const red = measured && !("kind" in measured) ? measured : await suiteTurnedGreen(run);
  if (red) return recordRed(run, red);
  // A run that was saved in format 1 saw red, and kept no record of which tests.
  if (state.red === "seen") return;
  if (state.purpose === "fix") return addRemark(run, "No new test was seen to fail without this fix.");

  const failure = await askForLateTests(run);
  if (Object.hasOwn(state.redRuns, WHOLE)) return;
  state.red = "asked";
  delete state.drafts[LATE_TESTS];
  const why = `${mismatch ?? "The diff changes behaviour."} No test fails without it.`;
  throw new Stop(
    "blocked",
    `${why} Resume to accept it so, or say how it can be tested.${failure ? `\n${failure.error}` : ""}`,
  );
}

function recordRed({ state }: Run, red: RedRun): void {
  state.redRuns[WHOLE] = red;
  state.red = "seen";
}

/** Runs what the testers have written, and the old failures that pass at `commit`, on the code as it was before the run. */
async function redWithoutCode(run: Run, commit: string): Promise<RedRun | Failure | undefined> {
  const testsAlone = await testsWithoutCode(run, commit);
  const written = await writtenTests(run, { from: ownStart(run.state), commit: testsAlone });
  const fixed = await fixedOldFailures(run, commit);
  return written.text === "" && fixed.length === 0 ? undefined : measureRed(run, testsAlone, written, fixed);
}

/** The ids of the tests that failed before the run, and pass at this commit. */
async function fixedOldFailures(run: Run, commit: string): Promise<string[]> {
  const start = await run.startResults();
  const failed = start?.tests?.filter(({ status }) => status === "failed") ?? [];
  if (!start || failed.length === 0) return [];
  const now = (await run.verifier.runTests(commit, start.command)).tests ?? [];
  const passed = now.filter(({ status }) => status === "passed").map(({ id }) => id);
  return failed
    .map(({ id }) => id)
    .filter((id) => passed.some((other) => other === id || other.startsWith(`${id} > `)));
}

/** With no report, all that shows an old failure to be fixed is that the untouched suite failed and now passes. */
async function suiteTurnedGreen(run: Run): Promise<RedRun | undefined> {
  const { state, verifier } = run;
  const start = await run.startResults();
  const hasNamedTests = start?.tests?.some(({ wholeFile }) => !wholeFile);
  if (!start?.exitCode || hasNamedTests || state.testerFiles.length > 0) return undefined;
  const { exitCode } = await verifier.runTests(state.head, start.command);
  return exitCode === 0 ? { written: [], files: [], tests: [], unloaded: [], output: "" } : undefined;
}

async function askForLateTests(run: Run): Promise<Failure | undefined> {
  const { state } = run;
  let red: RedRun | undefined;
  return runWithRetries(run, {
    key: LATE_TESTS,
    agent: roleFor("test", run.recipe, state),
    title: state.request.title,
    wave: "T",
    scope: { files: "any", tests: "only" },
    instruction: INSTRUCTIONS.lateTest,
    material: await changeMaterial(run),
    result: testerResult,
    commit: { type: "test", title: `Add tests: ${state.request.title}` },
    async validate({ work }) {
      red = undefined;
      if (work.commit === work.from) return undefined;
      await noteTesterWork(run, work);
      const measured = await redWithoutCode(run, work.commit);
      if (measured === undefined)
        return { kind: "not-red", error: "No test that could be run without the change was written." };
      if ("kind" in measured) return measured;
      // Verification holds the work to the red tests, so they are on record while it runs.
      state.redRuns[WHOLE] = measured;
      const { failure } = await verifyAll(run, work.commit, "behaviour").finally(() => delete state.redRuns[WHOLE]);
      red = measured;
      return failure;
    },
    accept() {
      if (!red) return;
      recordRed(run, red);
      addRemark(run, "The tests were written after the code, and then shown to fail without it.");
    },
  });
}
