import { Parser, type Result } from "tap-parser";
import { joinId, wholeFileFailure } from "./collector.ts";
import { Messages, NameLimit } from "./limits.ts";
import type { TestResult } from "./test-result.ts";

const VERSION = /^TAP version \d+$/;
const PLAN = /^1\.\.(\d+)(?: *#.*)?$/;
const FIRST_POINT = /^(?:not )?ok 1\b/;
const POINT = /^((?: {4}){0,10})(not )?ok(?: \d+| -|$)(?: -)? ?(.*)/;
const STRUCTURE = /^(?: {4}){0,10}(?:1\.\.\d+(?: *#.*)?$|# Subtest\b|Bail out!)/;
/** What the library holds for each line, in the units of NameLimit. */
const LINE_COST = 250;

/** The lines of one TAP document, without its diagnostics: the library would parse any amount of YAML. */
interface Stream {
  readonly lines: string[];
  readonly hasVersion: boolean;
  /** By the number of the point that they follow, counting nested points too. */
  readonly messages: Messages;
  /** tape prints a test's name as a comment, and then a point for each assertion. By the first point's number. */
  readonly headings: Map<number, string>;
  planned?: number;
  points: number;
  topLevelPoints: number;
  /** How many points repeat a result that a runner has reported itself. */
  repeats: number;
  isInYaml: boolean;
  hasLastFailed: boolean;
}

/**
 * Finds the TAP documents in a command's output, and gives the results of each. It leaves out a document that repeats
 * results in `reported`, as node:test's own output does.
 */
export function* parseTap(lines: Iterable<string>, reported: readonly TestResult[] = []): Generator<TestResult[]> {
  const limit = new NameLimit();
  let titles: Set<string> | undefined;
  const isReported = (description: string): boolean => {
    titles ??= new Set(reported.flatMap(tapTitles));
    return titles.has(lastPart(description.replace(/ # .*/, "").replace(/\\([#\\])/g, "$1")));
  };
  let stream: Stream | undefined;
  for (const whole of lines) {
    const line = whole.slice(0, 500);
    if (startsStream(line, stream)) {
      if (stream && isTap(stream)) yield streamResults(stream);
      stream = newStream(VERSION.test(line));
    }
    if (stream && !VERSION.test(line)) readLine(stream, line, limit, isReported);
  }
  if (stream && isTap(stream)) yield streamResults(stream);
}

export const looksLikeTap = (line: string): boolean => VERSION.test(line) || FIRST_POINT.test(line);

const lastPart = (title: string): string => title.split(/\/| > /).at(-1) ?? title;

/** node:test's TAP has a test's name or a file's path. Mocha's has the suites and the name, with spaces between. */
const tapTitles = ({ id, name }: TestResult): string[] =>
  [name, id.split(" > ").slice(1).join(" ") || name].map(lastPart);

function newStream(hasVersion: boolean): Stream {
  const counts = { points: 0, topLevelPoints: 0, repeats: 0 };
  const state = { isInYaml: false, hasLastFailed: false };
  return { lines: [], hasVersion, messages: new Messages(), headings: new Map(), ...counts, ...state };
}

function startsStream(line: string, open: Stream | undefined): boolean {
  if (VERSION.test(line)) return true;
  if (PLAN.test(line)) return !open || open.planned !== undefined;
  return FIRST_POINT.test(line) && (!open || open.topLevelPoints > 0);
}

const isRepeat = ({ repeats, points }: Stream): boolean => repeats > 0 && repeats * 2 >= points;

/** A stray "ok 1" or "1..3" in other output is not TAP. */
const isTap = (stream: Stream): boolean =>
  !isRepeat(stream) && (stream.hasVersion || (stream.planned !== undefined && stream.points > 0));

function readLine(stream: Stream, line: string, limit: NameLimit, isReported: (text: string) => boolean): void {
  if (/^ +---$/.test(line)) stream.isInYaml = true;
  else if (/^ +\.\.\.$|^\S/.test(line)) stream.isInYaml = false;
  const [point, indent, not, description = ""] = (!stream.isInYaml && POINT.exec(line)) || [];
  if (indent === "") stream.topLevelPoints++;
  if (PLAN.test(line)) stream.planned = Number.parseInt(line.slice(3), 10);
  if (isRepeat(stream)) return;

  if (point) {
    stream.points++;
    stream.hasLastFailed = not !== undefined;
    if (isReported(description)) stream.repeats++;
  }
  const mayBeTape = stream.hasVersion && (stream.lines.length === 0 || stream.headings.size > 0);
  if (point || (!stream.isInYaml && STRUCTURE.test(line))) stream.lines.push(limit.keep(line, LINE_COST));
  else if (line.startsWith("# ") && mayBeTape) stream.headings.set(stream.points + 1, limit.keep(line.slice(2)));
  else if (stream.hasLastFailed && (stream.isInYaml || line.startsWith("#"))) {
    stream.messages.add(`${stream.points}`, `${line}\n`);
  }
}

function streamResults({ lines, messages, headings, planned, topLevelPoints }: Stream): TestResult[] {
  const results: TestResult[] = [];
  const limit = new NameLimit();
  let number = 0;

  const listen = (parser: Parser, suites: readonly Parser[]): void => {
    let child: Parser | undefined;
    parser.on("child", (started: Parser) => {
      child = started;
      listen(started, [...suites, started]);
    });
    parser.on("assert", (point: Result) => {
      const message = messages.take(`${++number}`);
      const status = point.skip || point.todo ? "skipped" : point.ok ? "passed" : "failed";
      const isParent = child !== undefined && child.count > 0;
      const hasFailedChild = child?.failures.some((failure) => "ok" in failure && !failure.ok);
      child = undefined;
      if (isParent && (status !== "failed" || hasFailedChild)) return;
      const tapeTest = headings.size > 0 && !headings.has(number) ? results.at(-1) : undefined;
      if (!tapeTest) {
        // AVA puts the file before a title, but only when it runs several files.
        const name = headings.get(number)?.replace(/^TODO /, "") ?? (point.name.split(" › ").at(-1) || `${point.id}`);
        results.push({ id: limit.keep(joinId(...suites.map((suite) => suite.name), name)), name, status, message });
      } else if (tapeTest.status === "skipped" || (tapeTest.status === "passed" && status === "failed")) {
        Object.assign(tapeTest, { status, message });
      }
    });
  };
  const parser = new Parser();
  listen(parser, []);
  for (const line of lines) parser.write(`${line}\n`);
  parser.end();

  if (planned === topLevelPoints && !parser.bailedOut) return results;
  // tape ended within its last test, whose other assertions might have failed.
  const last = results.at(-1);
  if (last && headings.size > 0 && !headings.has(number + 1)) last.status = "failed";
  return [...results, wholeFileFailure("(TAP)", "The tests that ran are not those of the TAP plan.")];
}
