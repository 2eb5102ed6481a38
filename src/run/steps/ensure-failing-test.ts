import * as z from "zod";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial, requestMaterial } from "../prompts/material.ts";
import { whyNoRed } from "../rules/behaviour.ts";
import { roleFor } from "../rules/stages.ts";
import { runnable } from "../rules/test-parts.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import { changedFiles } from "./assess.ts";
import { testsIn, whyNotRed } from "./check-red.ts";
import { runWithRetries } from "./run-with-retries.ts";
import { check, failureOf, testFilesCommand, verifyAll } from "./verify.ts";

/**
 * Where no test was seen to fail, the real diff decides whether that was right. If not, tests are still owed. It is
 * judged anew after every turn, since later roles write too.
 */
export async function ensureFailingTest(run: Run): Promise<void> {
  const { state, repository } = run;
  if (state.red === "seen" || state.red === "waived") return;
  state.red = whyNoRed(await changedFiles(run, state.start));
  if (state.red !== undefined) return;
  if (state.purpose === "fix") return addRemark(run, "No new test was seen to fail without this fix.");

  const failure = await runWithRetries(run, {
    key: "late-tests",
    agent: roleFor("test", run.recipe, state),
    title: state.request.title,
    wave: "T",
    scope: { files: "any", tests: "write" },
    instruction: INSTRUCTIONS.lateTest,
    material: [requestMaterial(state), ...(await changeMaterial(run))],
    commands: [run.config.run.verify.test ?? ""],
    result: z.object({}),
    commit: { type: "test", title: `Add tests: ${state.request.title}` },
    async judge({ work }) {
      if (work.commit === work.from) return { proved: false };
      const written = await testsIn(run, work, []);
      if (written.files.length < (await repository.paths(work)).length)
        return { kind: "rejected", error: "Change test files only." };
      const before = await repository.apply(work, state.start, "Tests alone");
      const failure = (await whyNotRed(run, before, written)) ?? (await verifyAll(run, work.commit)).failure;
      // The suite may not pick them up.
      const byName = failure ? undefined : testFilesCommand(run, runnable(written.files));
      const outcome = byName && (await check(run, work.commit, byName));
      return outcome && outcome.exitCode !== 0 ? failureOf(outcome) : (failure ?? { proved: true });
    },
    accept(_result, changed) {
      if (changed.length === 0) return;
      state.red = "seen";
      addRemark(run, "The tests were written after the code, and then shown to fail without it.");
    },
  });
  if (state.red !== undefined) return;
  state.red = "asked";
  delete state.drafts["late-tests"];
  const why = failure ? `\n${failure.error}` : "";
  throw new Stop(
    "blocked",
    `The diff looks like a change of behaviour, but no test fails without it. Resume to accept it so.${why}`,
  );
}
