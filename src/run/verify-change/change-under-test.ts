import type { Config, RunConfig } from "../../config/schema.ts";
import type { Edit } from "../rules/edits.ts";
import { inlineTests, runnerSettings } from "../rules/test-parts.ts";
import type { TestLayout } from "../rules/work-kind.ts";
import type { Progress } from "../run.ts";
import type { Verifier } from "../verifier.ts";
import type { RunRepository } from "../workspace/run-repository.ts";

/** A change, and the means to run its tests. `swarmgate verify` makes one for a pull request, and a run for its own work. */
export interface ChangeUnderTest {
  readonly repository: RunRepository;
  readonly verifier: Verifier;
  readonly progress: Progress;
  readonly config: Config;
  readonly commands: RunConfig["verify"];
  readonly layout: TestLayout;
  readonly base: string;
  readonly head: string;
  readonly edits: readonly Edit[];
  /** When the time limit is reached, on the clock of `performance.now()`. */
  readonly deadline: number;
}

export function msLeft({ deadline }: ChangeUnderTest): number {
  return Math.max(deadline - performance.now(), 0);
}

/** The edits to files of tests or their data, and to tests inside source files. */
export function testEdits({ edits, layout }: ChangeUnderTest): Edit[] {
  return edits.filter(
    ({ path, before, after }) =>
      layout.isTest(path) || inlineTests(path, before).join() !== inlineTests(path, after).join(),
  );
}

export function changesRunnerSettings({ layout }: ChangeUnderTest, { path, before, after }: Edit): boolean {
  return runnerSettings(path, before, layout.commands) !== runnerSettings(path, after, layout.commands);
}
