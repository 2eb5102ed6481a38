import { lstatSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import type { ShellResult } from "../agents/executor.ts";
import { type Folders, type Hooks, type LineParser, shimFolder, wholeFileFailure } from "./collector.ts";
import { CARGO_HOOKS, parseCargo } from "./frameworks/cargo.ts";
import { GO_HOOKS, parseGo } from "./frameworks/go.ts";
import { compileFailures, jvmHooks, jvmReports } from "./frameworks/jvm.ts";
import { nodeHooks } from "./frameworks/node.ts";
import { keepPytestPlugin, pytestHooks } from "./frameworks/pytest.ts";
import { parseJsonLines } from "./json-lines.ts";
import { parseJUnit } from "./junit.ts";
import { ReportError, ResultList } from "./limits.ts";
import { listFiles, ReportReader, worktreeSources } from "./report-files.ts";
import { fillReport, OUTPUT_FILE, PLACEHOLDER, shellLine, shimScript } from "./shell-line.ts";
import { looksLikeTap, parseTap } from "./tap.ts";
import type { TestResult } from "./test-result.ts";

/** Each runner process writes one file into the report folder. Its name starts with the time, and ends like this. */
const PARSERS: Readonly<Record<string, LineParser>> = {
  ".jsonl": parseJsonLines,
  ".go": parseGo,
  ".cargo": parseCargo,
};
/** The id of the one failure that stands for a report which is malformed or too large. */
export const UNREADABLE_REPORT = "(test report)";
const JUNIT_FILE = "report.xml";

export interface RunTestsOptions {
  readonly command: string;
  /** The worktree. */
  readonly folder: string;
  /** Empty, outside the worktree, and readable and writable at the same path in the sandbox. */
  readonly reportFolder: string;
  /** Runs one bash line in the worktree. */
  readonly shell: (line: string) => Promise<ShellResult>;
}

/** `tests` is undefined if no runner reported. It is empty if a runner started, and ended before any result. */
export type TestRun = ShellResult & { tests: TestResult[] | undefined };

/** The command as an agent is shown it. */
export const withoutReport = (command: string): string => fillReport(command, "/tmp/test-report.xml");

/** Runs a test command, and learns how each test ended. */
export async function runTests({ command, folder, reportFolder, shell }: RunTestsOptions): Promise<TestRun> {
  const folders = { root: realpathSync(folder), reports: realpathSync(reportFolder) };
  if (command.includes(PLACEHOLDER)) {
    const result = await shell(fillReport(command, join(folders.reports, JUNIT_FILE)));
    return failingClosed(result, () => readJUnitFile(folders));
  }
  const hooks = [nodeHooks(folders), pytestHooks(folders), GO_HOOKS, CARGO_HOOKS, jvmHooks(folders)];
  install(hooks, folders);
  const startedMs = lstatSync(shimFolder(folders)).mtimeMs;
  const result = await shell(shellLine(keepPytestPlugin(command), hooks, folders));
  return failingClosed(result, () => readReports(folders, startedMs, result));
}

function install(hooks: readonly Hooks[], folders: Folders): void {
  const write = (path: string, text: string, mode: number): void => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode, flag: "wx" });
  };
  for (const { files = {}, shims = {} } of hooks) {
    for (const [path, text] of Object.entries(files)) write(join(folders.reports, path), text, 0o644);
    for (const [program, body] of Object.entries(shims)) {
      write(join(shimFolder(folders), program), shimScript(program, body, folders), 0o755);
    }
  }
}

/** If any part of a report cannot be read, no test counts as passed. */
function failingClosed(result: ShellResult, read: () => TestResult[] | undefined): TestRun {
  try {
    return { ...result, tests: read() };
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    const message = `The test report cannot be read: ${reason}. No test counts as passed.`;
    const output = `${result.output}\n${message}\n`;
    return { ...result, output, tests: [wholeFileFailure(UNREADABLE_REPORT, message)] };
  }
}

/** Some tools take {report} for a folder, and write a file for each suite into it. */
function readJUnitFile({ root, reports }: Folders): TestResult[] | undefined {
  const path = join(reports, JUNIT_FILE);
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const [reader, sources, list] = [new ReportReader(), worktreeSources(root), new ResultList(root)];
  for (const one of stats.isDirectory() ? listFiles(path, /\.xml$/) : [path]) {
    for (const test of parseJUnit(reader.chunks(one), { findFile: ({ file }) => sources.find([file]) })) list.add(test);
  }
  return list.results;
}

function readReports(folders: Folders, startedMs: number, result: ShellResult): TestResult[] | undefined {
  const [reader, sources, list] = [new ReportReader(), worktreeSources(folders.root), new ResultList(folders.root)];
  let hasReport = false;
  const add = (tests: Iterable<TestResult>): void => {
    hasReport = true;
    for (const test of tests) list.add(test);
  };

  for (const path of listFiles(folders.reports, /^\d+-\d+\.\w+$/)) {
    const parse = PARSERS[extname(path)];
    if (parse) add(parse(reader.lines(path), sources));
  }
  for (const tests of jvmReports(folders.root, startedMs, reader, sources)) add(tests);
  const uncompiled = result.exitCode === 0 ? [] : compileFailures(result.output, sources);
  if (uncompiled.length > 0) add(uncompiled);

  const output = join(folders.reports, OUTPUT_FILE);
  if (lstatSync(output, { throwIfNoEntry: false })) {
    for (const tests of parseTap(outputLines(output), [...list.results])) add(tests);
  }
  return hasReport ? list.results : undefined;
}

/** Output that is too long fails closed only if it holds TAP. Other output is no report, however long it is. */
function* outputLines(path: string): Generator<string> {
  let hasTap = false;
  try {
    for (const line of new ReportReader().lines(path)) {
      hasTap ||= looksLikeTap(line);
      yield line;
    }
  } catch (error) {
    if (hasTap || !(error instanceof ReportError)) throw error;
  }
}
