import * as z from "zod";
import { TESTS } from "../../change/path-patterns.ts";
import { ASSERTS, INLINE_TESTS, MIXED_CONFIG, PACKAGE_KEYS, RUNNER_CONFIG, TEST_SUPPORT } from "./test-patterns.ts";

export function isTestFile(path: string): boolean {
  return TESTS.some((pattern) => pattern.test(path));
}

/** The files to hand to `verify.test_files`. */
export function runnable(tests: readonly string[]): string[] {
  return [...new Set(tests)].filter((path) => !TEST_SUPPORT.test(path));
}

/** Whether a file that the test author wrote is a test, as opposed to a stub for the implementer to fill. */
export function isWrittenTest(path: string, before: string, after: string): boolean {
  if (isTestFile(path)) return true;
  return before === "" && !INLINE_TESTS.some(([file]) => file.test(path)) && ASSERTS.test(after);
}

/** The tests inside a source file. A formatter may wrap their lines anew, so compare them without white space. */
export function inlineTests(path: string, text: string): string[] {
  const start = INLINE_TESTS.find(([file]) => file.test(path))?.[1];
  if (!start) return [];
  const found: string[] = [];
  let attributes: string[] = [];
  let depth: number | undefined;
  for (const line of withoutBlockComments(text).split("\n")) {
    if (depth === undefined && start.test(line.slice(0, 400))) {
      found.push(...attributes);
      depth = 0;
    }
    if (depth === undefined) {
      if (line.trim() !== "") attributes = line.trim().startsWith("#[") ? [...attributes, line] : [];
      continue;
    }
    found.push(line);
    const code = line.slice(0, 2000).replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'|\/\/.*/g, "");
    depth += code.split("{").length - code.split("}").length;
    if (depth <= 0 && /[};]$/.test(code.trimEnd())) [depth, attributes] = [undefined, []];
  }
  return found;
}

/** Only comments that open a line: `/*` further on is more often part of a glob in a string. */
function withoutBlockComments(text: string): string {
  return text.replace(/^[\t ]{0,80}\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/gm, "");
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

/** A script such as `./scripts/test.sh`. A source file that a command merely names, as `tsc src/a.ts` does, is none. */
function isRunBy(path: string, commands: readonly string[]): boolean {
  const isScript = /test|check|verify|\.(?:sh|bash)$|^(?:bin|scripts?|\.?ci)\//.test(path);
  return isScript && wordsOf(commands).has(path);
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
