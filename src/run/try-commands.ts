import type { RunConfig } from "../config/schema.ts";
import { createWorkspace } from "./create-workspace.ts";
import { UNREADABLE_REPORT } from "./reports/run-tests.ts";
import { hasFilesPlaceholder } from "./rules/fill-test-files.ts";
import { isNewRefusal, type Refusal } from "./rules/network.ts";
import { withProgress } from "./run.ts";
import { CHECKS, type CheckName } from "./state.ts";
import { quoted } from "./steps/commands.ts";
import {
  type CommandOptions,
  createCommandExecutor,
  type TemporaryRepository,
  withTemporaryRepository,
} from "./temporary-repository.ts";
import { type TestFilesTrial, tryTestFiles } from "./try-test-files.ts";
import type { CommandResult } from "./verifier.ts";
import { copyIn } from "./workspace/transfer.ts";
import { commitUncommitted } from "./workspace/uncommitted.ts";

/** What was seen of some work, besides its result. */
export interface Observed<T> {
  readonly result: T;
  readonly seconds: number;
  readonly refusals: readonly Refusal[];
  /** The tracked files that it changed. */
  readonly changed: readonly string[];
}

export interface TriedCommands {
  /** The config's commands, with detected ones where a run would use those. */
  readonly commands: RunConfig["verify"] & { readonly setup?: string | undefined };
  /** The paths that differ from `head`. */
  readonly uncommitted: readonly string[];
  readonly missingSubmodules: readonly string[];
  /** The result is undefined if it passed. After a failure nothing else is tried. */
  readonly setup: Observed<CommandResult | undefined>;
  readonly checks: Partial<Record<CheckName, Observed<CommandResult>>>;
  readonly testFiles?: Observed<TestFilesTrial[]> | undefined;
}

/**
 * Runs the setup and each verify command as a run would, on a copy of `head` with the checkout's uncommitted work.
 * @throws InputError if the sandbox cannot start.
 */
export function tryCommands(options: CommandOptions, head: string): Promise<TriedCommands> {
  return withTemporaryRepository((temporary) => tryIn(temporary, options, head));
}

async function tryIn(temporary: TemporaryRepository, options: CommandOptions, head: string): Promise<TriedCommands> {
  const { checkout, config } = options;
  const { repository } = temporary;
  const { missingSubmodules } = await copyIn(checkout, repository, { base: head, start: head, head });
  const commit = await commitUncommitted(checkout, repository, head);
  let refusals: Refusal[] = [];
  const executor = await createCommandExecutor(options, temporary, (refusal) => {
    if (isNewRefusal(refusals, refusal)) refusals.push(refusal);
  });
  const workspace = await createWorkspace({ ...options, ...temporary, executor, start: commit });
  const { verifier } = workspace;

  const changedBefore = new Set<string>();
  const observe = async <T>(work: () => Promise<T>): Promise<Observed<T>> => {
    refusals = [];
    const began = performance.now();
    const result = await work();
    const seconds = (performance.now() - began) / 1000;
    const changed = (await verifier.changedFiles()).filter((path) => !changedBefore.has(path));
    for (const path of changed) changedBefore.add(path);
    return { result, seconds, refusals, changed };
  };

  const detected = await workspace.detectCommands(commit);
  const { verify } = config.run;
  const commands = { ...verify, setup: config.run.setup ?? detected.setup, test: verify.test ?? detected.verify.test };
  const uncommitted = await repository.paths({ from: head, commit });
  const checks: TriedCommands["checks"] = {};
  const tried = {
    commands,
    uncommitted,
    missingSubmodules,
    checks,
    setup: await observe(() => verifier.setUp(commit)),
  };
  if (tried.setup.result) return tried;

  for (const name of CHECKS) {
    const command = commands[name];
    if (command === undefined) continue;
    const start = (): Promise<CommandResult> =>
      name === "test" ? verifier.runTests(commit, command) : verifier.run(commit, command);
    const problemOf = ({ exitCode }: CommandResult): string | undefined =>
      exitCode === 0 ? undefined : "the command failed";
    checks[name] = await observe(() => withProgress(options, `Running ${quoted(command)}`, start, problemOf));
  }

  const [template, suite] = [verify.test_files, checks.test?.result];
  if (template === undefined || !hasFilesPlaceholder(template) || !suite) return tried;
  if (suite.tests?.some(({ id }) => id === UNREADABLE_REPORT)) verifier.ignoreReports();
  const testFiles = await observe(() =>
    tryTestFiles({ ...options, ...workspace, repository }, commit, template, suite),
  );
  return { ...tried, testFiles };
}
