import pLimit, { type LimitFunction } from "p-limit";
import { testerResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial } from "../prompts/material.ts";
import { ownValue } from "../rules/own-value.ts";
import { roleFor } from "../rules/stages.ts";
import { runnable } from "../rules/test-parts.ts";
import { addRemark, type Run } from "../run.ts";
import type { RunState } from "../state.ts";
import { failureOf, testFilesCommand } from "./commands.ts";
import { complaintAbout } from "./complaints.ts";
import { ownErrorIn, writtenTests } from "./measure-red.ts";
import { runWithRetries } from "./run-with-retries.ts";
import type { Failure } from "./turn-spec.ts";
import { noteTesterWork } from "./write-tests.ts";

const KEY = "complaint";

/** Agents that complain at the same time are heard one after the other. */
const queues = new WeakMap<Run, LimitFunction>();

/**
 * Has the tester act on a complaint, in a worktree with the complaining agent's draft. If the tester edits one of the
 * draft's files, the draft is committed on the way, and its files are returned.
 */
export function correctTests(run: Run, complaint: Failure, draftKey: string): Promise<string[]> {
  const queue = queues.get(run) ?? pLimit(1);
  queues.set(run, queue);
  // The correction before this one may have been of the same tests.
  return queue(async () => (complaintAbout(run, complaint.paths ?? [], "") ? correct(run, complaint, draftKey) : []));
}

async function correct(run: Run, { error, paths = [] }: Failure, draftKey: string): Promise<string[]> {
  const { state, repository } = run;
  const draft = ownValue(state.drafts, draftKey);
  const inDraft = draft ? await repository.paths(draft) : [];
  let changed: string[] = [];
  await runWithRetries(run, {
    key: KEY,
    agent: roleFor("test", run.recipe, state),
    title:
      state.tasks.find((task) => task.kind === "test" && task.changed.some((path) => paths.includes(path)))?.title ??
      state.request.title,
    wave: "T",
    scope: { files: "any", tests: "only" },
    onTopOf: draft,
    instruction: INSTRUCTIONS.correctTest,
    material: [{ heading: "The complaint", text: error }, ...(await changeMaterial(run, draft?.commit))],
    result: testerResult,
    commit: { type: "test", title: `Update the tests: ${state.request.title}` },
    // Whether they pass is for the implementer's next try, since its draft may be unfinished. They only have to load.
    async validate({ work }) {
      await noteTesterWork(run, work);
      const written = await writtenTests(run, work);
      const command = testFilesCommand(run, runnable(written.files));
      const result = command === undefined ? undefined : await run.verifier.runTests(work.commit, command);
      const fault = result?.exitCode ? await ownErrorIn(run, work.commit, written, result) : undefined;
      if (!result || fault !== "a syntax error") return undefined;
      return { kind: "verification", error: `The tests have a syntax error.\n${failureOf(result).error}` };
    },
    accept({ obsolete_tests }, files) {
      changed = files;
      state.obsoleteTests.push(...obsolete_tests);
      forgetRed(state, files);
    },
  });
  delete state.drafts[KEY];
  state.complaints.push([...paths]);
  const outcome = changed.length > 0 ? `it changed ${changed.slice(0, 10).join(", ")}` : "they stand as written";
  addRemark(run, `The tests in ${paths.slice(0, 10).join(", ")} went to the tester after a complaint; ${outcome}.`);
  run.save();
  return inDraft.some((path) => changed.includes(path)) ? inDraft : [];
}

/** A test that has changed since it was red must be seen to fail again. */
export function forgetRed(state: RunState, changed: readonly string[]): void {
  // Where the runner names no files, a red test that nobody wrote in this run could be in any of them.
  const stale = Object.entries(state.redRuns).filter(([, { written }]) =>
    changed.some((path) => written.length === 0 || written.includes(path)),
  );
  for (const [key] of stale) delete state.redRuns[key];
  // A run that was saved in format 1 has seen red, and has no record of which tests.
  const isUnrecorded = Object.keys(state.redRuns).length === 0 && changed.length > 0;
  if (state.red === "seen" && (stale.length > 0 || isUnrecorded)) delete state.red;
}
