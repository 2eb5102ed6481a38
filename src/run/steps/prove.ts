import { testerResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial } from "../prompts/material.ts";
import { roleFor } from "../rules/stages.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import type { RedRun } from "../state.ts";
import { testFilesCommand, verifyCommand } from "./commands.ts";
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
  if (kind !== "behaviour" || state.red === "seen" || state.red === "waived") return;

  delete state.redRuns[WHOLE];
  const measured = await redWithoutCode(run, state.head);
  const red = measured && !("kind" in measured) ? measured : await fixedOldFailures(run);
  if (red) return recordRed(run, red);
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

/** Runs what the testers have written on the code as it was before the run. */
async function redWithoutCode(run: Run, commit: string): Promise<RedRun | Failure | undefined> {
  const testsAlone = await testsWithoutCode(run, commit);
  const written = await writtenTests(run, { from: run.state.start, commit: testsAlone });
  return written.text === "" ? undefined : measureRed(run, testsAlone, written);
}

/** A test that was failing before the run may be the red one, if it fails there again and passes with the change. */
async function fixedOldFailures(run: Run): Promise<RedRun | undefined> {
  const { state, verifier } = run;
  const [start, command] = [await run.startResults(), verifyCommand(run, "test")];
  if (!start?.exitCode || command === undefined) return undefined;
  const now = await verifier.runTests(state.head, command);
  const red = { written: [], files: [], tests: [], unloaded: [], output: "" };
  if (!start.tests?.length) return now.exitCode === 0 && state.testerFiles.length === 0 ? red : undefined;

  const passed = (now.tests ?? []).filter(({ status }) => status === "passed");
  const [ids, filesThatPass] = [new Set(passed.map(({ id }) => id)), new Set(passed.map(({ file }) => file))];
  const stillFailing = new Set(now.tests?.flatMap(({ id, status }) => (status === "failed" ? id : [])));
  const fixed = start.tests.filter(
    ({ id, status, wholeFile, file }) =>
      status === "failed" &&
      !state.testerFiles.includes(file ?? "") &&
      (ids.has(id) || (wholeFile && !stillFailing.has(id) && filesThatPass.has(file))),
  );
  if (fixed.length === 0) return undefined;

  const files = fixed.every(({ file }) => file) ? [...new Set(fixed.flatMap(({ file }) => file ?? []))] : [];
  const again = await verifier.runTests(state.start, testFilesCommand(run, files) ?? command, 1);
  const confirmed = fixed.filter(({ id }) => again.tests?.some((test) => test.id === id && test.status === "failed"));
  const known = new Set(start.tests.map(({ id }) => id));
  const tests = confirmed.flatMap(({ id, file }) =>
    ids.has(id) ? id : passed.filter((test) => test.file === file && !known.has(test.id)).map((test) => test.id),
  );
  return tests.length > 0 ? { ...red, tests } : undefined;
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
      if (work.commit === work.from) return { proved: false };
      await noteTesterWork(run, work);
      const measured = await redWithoutCode(run, work.commit);
      if (measured === undefined)
        return { kind: "not-red", error: "No test that could be run without the change was written." };
      if ("kind" in measured) return measured;
      // Verification holds the work to the red tests, so they are on record while it runs.
      state.redRuns[WHOLE] = measured;
      const { failure } = await verifyAll(run, work.commit, "behaviour").finally(() => delete state.redRuns[WHOLE]);
      red = measured;
      return failure ?? { proved: true };
    },
    accept() {
      if (!red) return;
      recordRed(run, red);
      addRemark(run, "The tests were written after the code, and then shown to fail without it.");
    },
  });
}
