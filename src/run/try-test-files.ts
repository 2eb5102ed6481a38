import { PLACEHOLDER } from "./reports/shell-line.ts";
import { fillTestFiles } from "./rules/fill-test-files.ts";
import { type Sample, sampleCandidates, sampleProblem } from "./rules/sample-tests.ts";
import { ASSERTS, DECLARES_TEST } from "./rules/test-patterns.ts";
import { type Run, withProgress } from "./run.ts";
import type { CommandResult } from "./verifier.ts";

/** A file that no report names may be no part of the suite, so others are tried before the command is blamed. */
const MAX_GUESSES = 3;
/** So many files are read to find those that hold tests. */
const MAX_READ = 50;

export const TEST_FILES_FIX =
  "Give `run.verify.test_files` the same folder, flags and variables as the test command, or remove it.";

export interface TestFilesTrial {
  readonly sample: Sample;
  readonly result: CommandResult;
  readonly seconds: number;
  /** What the command does wrong, such as "cannot load test/a.test.js". */
  readonly problem: string | undefined;
  /** Whether the sample is known to pass in the whole suite. If not, a problem may be the sample's own. */
  readonly isKnownToPass: boolean;
}

/**
 * Runs `verify.test_files` on one existing test file of each project in the repository. If it could not run a passing
 * test, every new test would look red, and right code would fail.
 * @param suite the whole suite's result on the same commit.
 */
export async function tryTestFiles(
  { repository, verifier, isTest, progress }: Pick<Run, "repository" | "verifier" | "isTest" | "progress">,
  commit: string,
  template: string,
  suite: Pick<CommandResult, "command" | "exitCode" | "tests">,
): Promise<TestFilesTrial[]> {
  const attempt = async (sample: Sample): Promise<TestFilesTrial> => {
    const command = fillTestFiles(template, [sample.file]) ?? template;
    const isReported = sample.passing.length > 0;
    const expectsReport = isReported && !suite.command.includes(PLACEHOLDER);
    const began = performance.now();
    let result = await verifier.runTests(commit, command);
    // A flaky test says nothing about the command. One that hangs is not waited for twice.
    if (result.exitCode && sampleProblem(sample, result, expectsReport))
      result = await verifier.runTests(commit, command, 1);
    const problem = sampleProblem(sample, result, expectsReport);
    const seconds = (performance.now() - began) / 1000;
    return { sample, result, seconds, problem, isKnownToPass: isReported || suite.exitCode === 0 };
  };
  const withTests = async (guesses: readonly Sample[]): Promise<Sample[]> => {
    const texts = await repository.read(guesses.map(({ file }) => `${commit}:${file}`));
    return guesses.filter((_, at) => [DECLARES_TEST, ASSERTS].some((pattern) => pattern.test(texts[at] ?? "")));
  };

  const paths = (await repository.files(commit)).map(({ path }) => path);
  const trials: TestFilesTrial[] = [];
  for (const candidates of sampleCandidates({ paths, isTest, command: suite.command, tests: suite.tests ?? [] })) {
    const samples = candidates[0]?.passing.length
      ? candidates.slice(0, 1)
      : (await withTests(candidates.slice(0, MAX_READ))).slice(0, MAX_GUESSES);
    let best: TestFilesTrial | undefined;
    for (const sample of samples) {
      const trial = await withProgress(
        { progress },
        `Running ${sample.file} alone`,
        () => attempt(sample),
        ({ problem }) => problem && `\`run.verify.test_files\` ${problem}`,
      );
      if (!best || !trial.problem) best = trial;
      if (!trial.problem || trial.result.exitCode === null) break;
    }
    if (best) trials.push(best);
  }
  return trials;
}
