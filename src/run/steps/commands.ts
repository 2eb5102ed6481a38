import { shortened } from "../prompts/prompt.ts";
import { withoutReport } from "../reports/run-tests.ts";
import { fillTestFiles } from "../rules/fill-test-files.ts";
import { withScripts } from "../rules/test-parts.ts";
import type { TestLayout } from "../rules/work-kind.ts";
import { addRemark, type Run } from "../run.ts";
import type { CheckName } from "../state.ts";
import type { CommandResult } from "../verifier.ts";
import type { Failure } from "./turn-spec.ts";

// The project's own verify commands: which they are, and what a failure of one looks like.

export const MAX_OUTPUT = 6000;

export function verifyCommand({ config, state }: Run, name: CheckName): string | undefined {
  return config.run.verify[name] ?? (name === "test" ? state.detectedTestCommand : undefined);
}

/** `verify.test_files`, unless it failed on an existing test. The whole suite then runs in its place. */
export function testFilesTemplate({ config, state }: Run): string | undefined {
  const template = config.run.verify.test_files;
  return template === state.brokenTestFiles ? undefined : template;
}

/** `verify.test_files` for these files, if it can be used and there are any. */
export function testFilesCommand(run: Run, files: readonly string[]): string | undefined {
  return fillTestFiles(testFilesTemplate(run), files);
}

/** What counts as a test, or as a setting of the verify commands, at a commit. */
export async function testLayout({ state, config, repository, isTest }: Run, commit: string): Promise<TestLayout> {
  const [manifest = ""] = await repository.read([`${commit}:package.json`]);
  const commands = [...Object.values(config.run.verify), state.detectedTestCommand].filter((one) => one !== undefined);
  return { isTest, commands: withScripts(commands, manifest) };
}

export function quoted(command: string): string {
  return `\`${shortened(withoutReport(command), 200)}\``;
}

export function failureOf({ command, output, exitCode }: CommandResult): Failure {
  const verb = exitCode === null ? "did not end" : "failed";
  return { kind: "verification", error: `${quoted(command)} ${verb}.\n${shortened(output.trim(), MAX_OUTPUT)}` };
}

/** For a command that is known only by its exit code. A failure is tried once more before anybody is blamed. */
export async function withOneRetry(run: Run, start: (round: number) => Promise<CommandResult>): Promise<CommandResult> {
  const first = await start(0);
  if (!first.exitCode || first.setupFailed) return first;
  const second = await start(1);
  if (second.exitCode === 0)
    addRemark(run, `${quoted(first.command)} is flaky: it failed, then passed on the same files.`);
  return second;
}
