import type { RunConfig } from "../../config/schema.ts";
import { explainFailure } from "../../run/explain-failure.ts";
import { UNREADABLE_REPORT } from "../../run/reports/run-tests.ts";
import type { TestResult } from "../../run/reports/test-result.ts";
import type { Cause } from "../../run/rules/likely-causes.ts";
import { STOPS_EARLY } from "../../run/rules/test-patterns.ts";
import { CHECKS, type CheckName } from "../../run/state.ts";
import { quoted } from "../../run/steps/commands.ts";
import { refusalWords } from "../../run/summary/refusals.ts";
import type { Observed, TriedCommands } from "../../run/try-commands.ts";
import { TEST_FILES_FIX, type TestFilesTrial } from "../../run/try-test-files.ts";
import type { CommandResult } from "../../run/verifier.ts";
import { type Diagnosis, ok, unknown, wrong } from "./diagnosis.ts";

// The findings of `doctor --run`: one for each setup or verify command.

const MAX_NAMED = 5;
const OUTPUT_LINES = 30;
const MAX_LINE = 300;
/** A table of coverage comes last, and would push the error out of the output's end. */
const COVERAGE_ROW = /^[^|]*(?:\| *(?:[\d.]+|-+) *){4}\|/;

export interface CommandDiagnosis extends Diagnosis {
  readonly command?: string;
  readonly exit_code?: number | null;
  readonly seconds?: number;
  /** Null if only the exit code is known. */
  readonly tests?: Readonly<Record<TestResult["status"], number>> | null;
  /** The end of a failed command's output. */
  readonly output?: string;
  readonly warnings?: readonly string[];
}

interface Context {
  readonly tried: TriedCommands;
  readonly config: RunConfig;
  readonly env: NodeJS.ProcessEnv;
}

/** What is wrong with a command, and what to do if no likely cause says better. */
interface Fault {
  readonly problem: string;
  readonly fix: string;
}

export function diagnoseCommands(context: Context): CommandDiagnosis[] {
  const { commands, setup, checks } = context.tried;
  if (setup.result) {
    const skipped = unknown("verify", "The verify commands were not tried.", "Fix the setup first.");
    return [...diagnoseSetup(context), skipped];
  }
  const noTests = wrong(
    "test",
    "`run.verify.test` is not set, and no test command was found.",
    "Write the command that runs your tests there. Without one, a run can change docs and config, but not behaviour.",
  );
  return [
    ...diagnoseSetup(context),
    ...CHECKS.flatMap((name) => {
      const observed = checks[name];
      if (!observed) return name === "test" ? [noTests] : [];
      return name === "test"
        ? [diagnoseSuite(observed, context), ...diagnoseTestFiles(commands.test_files, context)]
        : [diagnoseCheck(name, observed, context)];
    }),
  ];
}

function diagnoseSetup(context: Context): CommandDiagnosis[] {
  const { commands, setup } = context.tried;
  if (commands.setup === undefined) return [];
  const result = { exitCode: 0, output: "", setupFailed: false, ...setup.result, command: commands.setup };
  const fix = "Correct `run.setup`, so that it works in a fresh clone. No run can start until it does.";
  return [diagnoseResult("setup", { ...setup, result }, context, { fault: exitFault(result, fix) })];
}

function diagnoseCheck(name: CheckName, observed: Observed<CommandResult>, context: Context): CommandDiagnosis {
  const own = context.tried.uncommitted.filter((path) => observed.result.output.includes(path));
  const fix =
    own.length > 0
      ? `The output names uncommitted files: ${listed(own)}. Fix them, or have the command ignore them.`
      : `Fix what it reports, or correct \`run.verify.${name}\`. Runs ignore a check that fails before they start.`;
  return diagnoseResult(name, observed, context, { fault: exitFault(observed.result, fix) });
}

function diagnoseSuite(observed: Observed<CommandResult>, context: Context): CommandDiagnosis {
  const unreadable = observed.result.tests?.find(({ id }) => id === UNREADABLE_REPORT);
  const result = unreadable ? { ...observed.result, tests: undefined } : observed.result;
  const failed = withStatus(result.tests, "failed");
  const fault = suiteFault(result, context);
  const warnings = [
    context.config.verify.test === undefined && "`run.verify.test` is not set, so this command is a guess.",
    unreadable?.message,
    ...(fault || failed.length === 0
      ? []
      : [
          `These tests fail already, which does not stop a run: ${listed(failed.map(({ id }) => id))}.`,
          STOPS_EARLY.test(result.command) && "The command may stop at that failure, so later tests may never run.",
          ...causesOf("test", result, context).map(({ advice }) => advice),
        ]),
  ];
  return diagnoseResult("test", { ...observed, result }, context, { fault, warnings, countsTests: true });
}

/** Tests that fail by themselves are no fault of the command, since a run can tell them from new failures. */
function suiteFault(result: CommandResult, context: Context): Fault | undefined {
  const fix = "Correct `run.setup` or `run.verify.test`, so that the tests pass in a fresh clone.";
  const { tests, exitCode } = result;
  if (tests === undefined || exitCode === null) return exitFault(result, fix);
  const [passed, failed] = [withStatus(tests, "passed"), withStatus(tests, "failed")];
  const unloaded = failed.filter(({ wholeFile }) => wholeFile).map(({ id }) => id);
  if (unloaded.length > 0) return { problem: `cannot load ${listed(unloaded)}`, fix };
  if (passed.length === 0) return { problem: failed.length > 0 ? "passes no test" : "runs no test", fix };
  if (failed.length === 0) {
    const other = "No test failed, so another part of the command did. Fix that, or take it out of `run.verify.test`.";
    return exitFault(result, other);
  }
  const output = failed.map(({ message = "" }) => message).join("\n");
  const lacksSetup = causesOf("test", { ...result, command: "", output }, context).some(
    ({ kind }) => kind !== "internet",
  );
  return lacksSetup ? { problem: "has tests that lack something they need", fix } : undefined;
}

function diagnoseTestFiles(template: string | undefined, context: Context): CommandDiagnosis[] {
  const { testFiles } = context.tried;
  if (template === undefined) return [];
  if (!testFiles) {
    return [wrong("test_files", `${quoted(template)} does not say where the files go.`, "Put `{files}` there.")];
  }
  if (testFiles.result.length === 0) {
    const message = `${quoted(template)} was not tried, since no test file is known to pass.`;
    return [unknown("test_files", message, "Make `run.verify.test` pass first, or remove `run.verify.test_files`.")];
  }
  return testFiles.result.map((trial) => diagnoseTrial(trial, testFiles, context));
}

function diagnoseTrial(trial: TestFilesTrial, observed: Observed<unknown>, context: Context): CommandDiagnosis {
  const { result, problem, isKnownToPass, seconds } = trial;
  const fault =
    problem === undefined
      ? undefined
      : isKnownToPass
        ? { problem: `${problem}, which passes in the whole suite`, fix: TEST_FILES_FIX }
        : { problem, fix: "Make `run.verify.test` pass first. Until then, the test itself may be at fault." };
  const diagnosis = diagnoseResult("test_files", { ...observed, result, seconds }, context, {
    fault,
    countsTests: true,
  });
  return fault && !isKnownToPass ? { ...diagnosis, status: "unknown" } : diagnosis;
}

function exitFault({ exitCode }: CommandResult, fix: string): Fault | undefined {
  if (exitCode === 0) return undefined;
  return exitCode === null
    ? { problem: "did not end, and was stopped", fix: "Use a command that ends by itself, with no watch mode." }
    : { problem: `failed with exit code ${exitCode}`, fix };
}

interface Judgement {
  readonly fault: Fault | undefined;
  readonly warnings?: readonly (string | false | undefined)[];
  readonly countsTests?: boolean;
}

function diagnoseResult(
  id: string,
  { result, seconds, refusals, changed }: Observed<CommandResult>,
  context: Context,
  { fault, warnings = [], countsTests = false }: Judgement,
): CommandDiagnosis {
  const { command, exitCode, output, tests } = result;
  const count = (status: TestResult["status"]): number => withStatus(tests, status).length;
  const counts = tests ? { passed: count("passed"), failed: count("failed"), skipped: count("skipped") } : null;
  const details = [`${seconds.toFixed(1)} s`, ...(countsTests ? [describeCounts(counts)] : [])].join("; ");
  const message = `${quoted(command)} ${fault?.problem ?? "works"} (${details}).`;
  const causes = causesOf(id, result, context).map(({ advice }) => advice);
  const refused = refusalWords(refusals);
  const changes =
    changed.length > 0 &&
    `It changes tracked files: ${listed(changed)}. Those changes could hide a fault or end up in an agent's commit. Use a form that only checks, or stop tracking the files.`;
  return {
    ...(fault ? wrong(id, message, [...causes, ...refused].join(" ") || fault.fix) : ok(id, message)),
    command,
    exit_code: exitCode,
    seconds: Number(seconds.toFixed(1)),
    ...(countsTests && { tests: counts }),
    ...(fault && { output: endOf(output) }),
    warnings: [...warnings, ...(fault ? [] : refused), changes].filter((text) => typeof text === "string"),
  };
}

function causesOf(id: string, result: CommandResult, { config, env }: Context): Cause[] {
  return explainFailure({ ...result, key: id === "setup" ? "run.setup" : `run.verify.${id}` }, config, env);
}

function describeCounts(counts: CommandDiagnosis["tests"]): string {
  if (!counts) return "only the exit code is known";
  const parts = Object.entries(counts).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  return `tests: ${parts.join(", ") || "none"}`;
}

function withStatus(tests: readonly TestResult[] | undefined, wanted: TestResult["status"]): TestResult[] {
  return (tests ?? []).filter(({ status }) => status === wanted);
}

function endOf(output: string): string {
  const lines = output.split(/[\r\n]+/).filter((line) => line.trim() !== "" && !COVERAGE_ROW.test(line));
  return lines
    .slice(-OUTPUT_LINES)
    .map((line) => line.replaceAll("\t", "  ").slice(0, MAX_LINE))
    .join("\n");
}

export function listed(items: readonly string[]): string {
  const more = items.length > MAX_NAMED ? ` and ${items.length - MAX_NAMED} more` : "";
  return `${items.slice(0, MAX_NAMED).join(", ")}${more}`;
}
