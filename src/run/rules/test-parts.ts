import * as z from "zod";
import { TESTS } from "../../change/path-patterns.ts";
import {
  ASSERTS,
  INLINE_TESTS,
  MIXED_CONFIG,
  PACKAGE_KEYS,
  RUNNER_CONFIG,
  SCRIPT_PATH,
  STARTS_SCRIPT,
  TEST_CODE,
  TEST_DATA,
  TEST_NAME,
  TEST_SUPPORT,
  TEST_WORD,
} from "./test-patterns.ts";

export function isTestFile(path: string): boolean {
  return TESTS.some((pattern) => pattern.test(path));
}

/** The files to hand to `verify.test_files`. */
export function runnable(tests: readonly string[]): string[] {
  return [...new Set(tests)].filter(
    (path) => TEST_CODE.test(path) && !TEST_DATA.test(path) && (TEST_NAME.test(path) || !TEST_SUPPORT.test(path)),
  );
}

/** Whether a file that the test author wrote is a test, as opposed to a stub for the implementer to fill. */
export function isWrittenTest(path: string, before: string, after: string, isTest: (path: string) => boolean): boolean {
  if (isTestFile(path)) return isTest(path);
  return before === "" && !INLINE_TESTS.some(([file]) => file.test(path)) && ASSERTS.test(after);
}

/** The tests inside a source file. A formatter may wrap their lines anew, so compare them without white space. */
export function inlineTests(path: string, text: string): string[] {
  return splitInlineTests(path, text).tests;
}

export function withoutInlineTests(path: string, text: string): string {
  const { code, tests } = splitInlineTests(path, text);
  return tests.length === 0 ? text : code.join("\n");
}

function splitInlineTests(path: string, text: string): { code: string[]; tests: string[] } {
  const start = INLINE_TESTS.find(([file]) => file.test(path))?.[1];
  if (!start) return { code: [text], tests: [] };
  const [code, tests]: [string[], string[]] = [[], []];
  // The attributes above a test belong to it. `depth` counts the open braces of the test that is being read.
  let attributes = 0;
  let depth: number | undefined;
  const [lines, uncommented] = [text.split("\n"), withoutBlockComments(text).split("\n")];
  for (const [at, line] of uncommented.entries()) {
    if (depth === undefined && start.test(line.slice(0, 400))) {
      for (const attribute of code.splice(code.length - attributes)) tests.push(attribute);
      depth = 0;
    }
    if (depth === undefined) {
      code.push(lines[at] ?? "");
      attributes = line.trim().startsWith("#[") || (attributes > 0 && line.trim() === "") ? attributes + 1 : 0;
      continue;
    }
    tests.push(line);
    const bare = line.slice(0, 2000).replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'|\/\/.*/g, "");
    depth += bare.split("{").length - bare.split("}").length;
    if (depth <= 0 && /[};]$/.test(bare.trimEnd())) [depth, attributes] = [undefined, 0];
  }
  return { code, tests };
}

/** Only comments that open a line: `/*` further on is more often part of a glob in a string. */
function withoutBlockComments(text: string): string {
  return text.replace(/^[\t ]{0,80}\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/gm, (comment) => comment.replace(/[^\n]/g, ""));
}

/**
 * The part of a file that decides which tests run and how; empty if none does.
 * @param commands the verify commands, with the package scripts that they lead to.
 */
export function runnerSettings(path: string, text: string, commands: readonly string[]): string {
  if (/(?:^|\/)package\.json$/.test(path)) return packageSettings(text, commands);
  if (RUNNER_CONFIG.some((pattern) => pattern.test(path)) || isRunBy(path, commands)) return text;
  const part = MIXED_CONFIG.find(([file]) => file.test(path))?.[1];
  return part ? (text.replaceAll("\r", "").match(part) ?? []).map((section) => section.trim()).join("\n") : "";
}

/**
 * A script such as `./scripts/test.sh`. A file that a command merely names, as `eslint bin/cli.js` does, is none, and
 * the `test.js` of `node test.js` is a test.
 */
function isRunBy(path: string, commands: readonly string[]): boolean {
  if (!SCRIPT_PATH.test(path) && !(TEST_WORD.test(path) && !isTestFile(path))) return false;
  return commands
    .flatMap((command) => command.split(/[;&|()\n]/))
    .map((command) => command.split(/[\s"']+/).filter((word) => word !== "" && !/^-|=/.test(word)))
    .some((words) =>
      words.some((word, at) => word.replace(/^\.\//, "") === path && STARTS_SCRIPT.test(words[at - 1] ?? "")),
    );
}

const packageSchema = z.looseObject({ scripts: z.record(z.string(), z.string()).default({}) });

function readPackage(text: string): z.output<typeof packageSchema> {
  try {
    return packageSchema.parse(JSON.parse(text.trim()));
  } catch {
    return { scripts: {} };
  }
}

/** The commands, and every script of this package.json that they start, directly or not. */
export function withScripts(commands: readonly string[], packageJson: string): string[] {
  return [...commands, ...reachedScripts(readPackage(packageJson).scripts, commands).map(([, script]) => script)];
}

function reachedScripts(scripts: Record<string, string>, commands: readonly string[]): [string, string][] {
  const names = wordsOf(commands).add("test");
  const reached: [string, string][] = [];
  // A set takes in what is added while it is being walked.
  for (const name of names) {
    for (const key of [`pre${name}`, name, `post${name}`].filter((hook) => Object.hasOwn(scripts, hook))) {
      const script = scripts[key] ?? "";
      reached.push([key, script]);
      for (const word of wordsOf([script])) names.add(word);
    }
  }
  return reached;
}

function packageSettings(text: string, commands: readonly string[]): string {
  const { scripts, ...rest } = readPackage(text);
  const runners = Object.entries(rest).filter(([key]) => PACKAGE_KEYS.includes(key));
  const settings = [...reachedScripts(scripts, commands), ...runners].map((entry) => JSON.stringify(entry));
  return [...new Set(settings)].sort().join("\n");
}

function wordsOf(commands: readonly string[]): Set<string> {
  return new Set(
    commands.flatMap((command) => command.split(/[\s;&|()"'=]+/)).map((word) => word.replace(/^\.\//, "")),
  );
}
