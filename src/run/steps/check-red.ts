import { isWithin } from "../rules/edits.ts";
import { ownError } from "../rules/red.ts";
import { inlineTests, isWrittenTest, runnable } from "../rules/test-parts.ts";
import type { Run } from "../run.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import type { Failure } from "./turn-spec.ts";
import { check, failureOf, testFilesCommand } from "./verify.ts";

export interface Written {
  /** Whole files. Tests inside a source file are frozen by their lines. */
  readonly files: string[];
  readonly text: string;
}

export async function testsIn({ repository }: Run, work: CommitRange, stubs: readonly string[]): Promise<Written> {
  const edits = (await repository.edits(work)).filter(({ after }) => after !== "");
  const whole = edits.filter(({ path, before, after }) =>
    isWrittenTest(path, isWithin(path, stubs) ? "a stub" : before, after),
  );
  const inline = edits
    .map(({ path, before, after }) => [before, after].map((text) => inlineTests(path, text).join("\n")))
    .flatMap(([before, after = ""]) => (before === after ? [] : after));
  return { files: whole.map(({ path }) => path), text: [...whole.map(({ after }) => after), ...inline].join("\n") };
}

/** Whether a failure of these tests can be told from one that the project had before. */
export async function canShowRed(run: Run, { files }: Written): Promise<boolean> {
  if (testFilesCommand(run, runnable(files))) return true;
  return (await check(run, run.state.start, run.config.run.verify.test ?? "")).exitCode === 0;
}

/** The harness itself must see the tests fail, twice, and for want of the behaviour. */
export async function whyNotRed(run: Run, commit: string, written: Written): Promise<Failure | undefined> {
  const { state, config, repository } = run;
  if (!(await canShowRed(run, written))) {
    const error = "The suite was failing before, so put the new tests in test files of their own.";
    return { kind: "verification", error };
  }
  const outcome = await check(
    run,
    commit,
    testFilesCommand(run, runnable(written.files)) ?? config.run.verify.test ?? "",
  );
  if (outcome.setupFailed) return failureOf(outcome);
  if (outcome.exitCode === 0) {
    const error =
      "The new tests already pass, so they show nothing: either they miss the point, or the behaviour is there.";
    return { kind: "not-red", error };
  }
  const builders = state.tasks.filter(({ kind }) => kind !== "test");
  const planned = builders.every((task) => task.files.length > 0) ? builders.flatMap((task) => task.files) : [];
  const paths = await repository.paths({ from: state.start, commit });
  const fault = ownError({ ...outcome, tests: written.text, paths, planned });
  if (!fault) return undefined;
  return {
    kind: "verification",
    error: `The new tests fail because of ${fault}, not the missing behaviour.\n${failureOf(outcome).error}`,
  };
}
