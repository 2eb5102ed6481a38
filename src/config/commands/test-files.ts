import type { Folder } from "./folder.ts";
import { programWords, purposeOfName, purposeOfProgram } from "./purpose.ts";
import { expandScripts, type ReachedCommand } from "./scripts.ts";
import { commandText, type ShellCommand, unquoted } from "./shell.ts";

interface TestRunner {
  /** The program and its subcommand, as the command starts. */
  readonly start: RegExp;
  /** What to start instead, where the original could watch for changes. */
  readonly restart?: string;
  /** Options whose next word is their value, even if it looks like a path. */
  readonly takesValue?: RegExp;
  /** Options that choose tests or measure coverage, which would be wrong for a few files. */
  readonly drops?: RegExp;
  readonly files?: string;
  /** Whether it is a program in node_modules/.bin. */
  readonly isPackage?: boolean;
}

const options = (names: string): RegExp => new RegExp(`^--?(${names.replaceAll(" ", "|")})(=|$)`);

const JEST = {
  takesValue: options("c config rootDir env setupFiles\\w* selectProjects reporters? testEnvironment"),
  drops: options("coverage\\S* collectCoverage\\S* testPathPatterns? shard passWithNoTests onlyChanged changedSince"),
  files: "--runTestsByPath {files}",
};
const MOCHA = {
  takesValue: options("r require config file R reporter u ui import loader n node-option extension ignore exclude"),
  drops: options("recursive spec b bail"),
};

const TEST_RUNNERS: readonly TestRunner[] = [
  {
    start: /^vitest( run)?/,
    restart: "vitest run",
    takesValue: options("c config r root dir project mode environment reporter pool exclude"),
    drops: options("run watch coverage\\S* shard passWithNoTests changed"),
    isPackage: true,
  },
  { start: /^(jest|react-scripts test)/, ...JEST, isPackage: true },
  { start: /^node( -\S+)* \S*node_modules\/\S*jest\S*/, ...JEST },
  { start: /^_?mocha/, ...MOCHA, isPackage: true },
  { start: /^node( -\S+)* \S*node_modules\/\S*mocha\S*/, ...MOCHA },
  {
    start: /^(ava|tape|jasmine|borp)/,
    takesValue: options("r require config"),
    drops: options("C c \\S*coverage lines"),
    isPackage: true,
  },
  ...["node", "tsx"].map((name) => ({
    start: new RegExp(`^${name}(?=.* --test( |$))`),
    takesValue: options("r require import loader experimental-loader env-file C conditions test-reporter\\S*"),
    drops: options("experimental-test-coverage test-coverage\\S* test-shard"),
    isPackage: name === "tsx",
  })),
  {
    start: /^(pytest|py\.test)/,
    takesValue: options("c p o W m k n rootdir ds ignore junitxml junit-xml cov cov-report cov-config"),
    drops: options("cov\\S* junit-?xml x exitfirst"),
  },
  {
    start: /^go test/,
    takesValue: options("tags timeout coverprofile coverpkg covermode ldflags"),
    drops: options("cover\\w* bench\\w*"),
    files: '$(for file in {files}; do dirname "./$file"; done | sort -u)',
  },
  { start: /^(rspec|rails test)/, takesValue: options("r require f format o out I t tag") },
  {
    start: /^(phpunit|pest|php[\d.]* artisan test)/,
    takesValue: options("c configuration bootstrap"),
    drops: options("coverage\\S* testsuite"),
  },
  { start: /^(bun|mix) test/, drops: options("cover\\w*") },
];

const LOOKS_LIKE_PATH = /[/*]|^\.|\.[a-z]+$|^(tests?|spec|src|lib|__tests__)$/;
const BUILD_OUTPUT = /^(\.\/)?(dist|build|out|\.?te?mp|compiled)([/-]|$)/;
const COVERAGE_TOOL = /^(c8|nyc)$/;

/**
 * The command that runs only some test files, in the way that `test` runs them all: with its variables, its options
 * and the steps before it. Undefined if the runner is unknown, or runs compiled copies of the tests.
 */
export function testFilesFor(test: ShellCommand, folder: Folder): string | undefined {
  const reached = expandScripts(test, folder);
  const at = reached.findIndex((command) => purposeOfProgram(command) === "test");
  const command = reached[at];
  if (!command || reached.some(({ isUnchecked }) => isUnchecked)) return undefined;
  // What make would fill in is not known, and neither are the files' paths after a `cd`.
  if (/\$\(|\$\$/.test(commandText(command))) return undefined;
  if (reached.slice(0, at).some(({ words }) => words[0] === "cd")) return undefined;

  const program = programWords(command);
  const runner = TEST_RUNNERS.find(({ start }) => start.test(program.join(" ")));
  if (!runner) return undefined;
  const start = runner.start.exec(program.join(" "))?.[0] ?? "";
  const { kept, paths } = splitArguments(program.slice(start.split(" ").length), runner);
  if (paths.some((path) => BUILD_OUTPUT.test(path))) return undefined;

  const given = command.words.slice(0, command.words.length - program.length + 1);
  const line = [...launchOf(given, runner, folder), ...(runner.restart ?? start).split(" ").slice(1), ...kept];
  const before = reached.slice(0, at).flatMap((step) => stepBefore(step, test, folder));
  return [...new Set(before), commandText({ ...command, words: [...line, runner.files ?? "{files}"] })].join(" && ");
}

function splitArguments(args: readonly string[], runner: TestRunner): { kept: string[]; paths: string[] } {
  const [kept, paths]: [string[], string[]] = [[], []];
  const redirect = args.findIndex((word) => /^\d?[<>]/.test(word));
  for (const [at, word] of (redirect < 0 ? args : args.slice(0, redirect)).entries()) {
    const previous = args[at - 1] ?? "";
    const mayBeValue = !word.startsWith("-") && previous.startsWith("-") && !previous.includes("=");
    const isValue = mayBeValue && (runner.takesValue?.test(previous) || !LOOKS_LIKE_PATH.test(unquoted(word)));
    if (!isValue && !word.startsWith("-")) paths.push(unquoted(word));
    else if (word !== "--" && !runner.drops?.test(isValue ? previous : word)) kept.push(word);
  }
  return { kept, paths };
}

/** Outside a script, the programs in node_modules/.bin are not on PATH. */
const packageLauncher = (folder: Folder): string[] =>
  folder.upwards().some((it) => it.has(".yarnrc.yml")) ? ["yarn", "run"] : ["npx", "--no", "--"];

/** The launchers and the program, without a coverage tool, whose threshold a few files would miss. */
function launchOf(given: readonly string[], runner: TestRunner, folder: Folder): string[] {
  const coverage = given.findIndex((word) => COVERAGE_TOOL.test(word));
  const words = coverage < 0 ? given : [...given.slice(0, coverage), ...given.slice(-1)];
  const [first = ""] = words;
  const needsPath =
    (runner.isPackage || /^(dotenvx?|env-cmd)$/.test(first)) && !/^(npx|p?npm|yarn|bunx)$|\//.test(first);
  return [...(needsPath ? packageLauncher(folder) : []), ...words];
}

/** A step that the script takes before its tests, if they may need it. Linting and type checks are left out. */
function stepBefore(step: ReachedCommand, test: ShellCommand, folder: Folder): string[] {
  if (!["build", "prepare"].includes(purposeOfProgram(step) ?? "")) return [];
  // `tsc` builds, unless a script such as `check:tsc` runs it.
  if (purposeOfName(step.through.at(-1) ?? "") === "typecheck") return [];
  const isPackage = folder.packageJson() !== undefined && !/^(make|composer)$/.test(test.words[0] ?? "");
  const isBare = /^(?!(cp|touch|mkdir|npx|p?npm|yarn)$)[\w-]+$/.test(step.words[0] ?? "");
  return [commandText({ ...step, words: [...(isPackage && isBare ? packageLauncher(folder) : []), ...step.words] })];
}
