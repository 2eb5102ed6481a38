import { posix } from "node:path";
import { TOOLCHAIN_PATHS } from "../../config/detect-commands.ts";
import { IMPORT_LINE } from "./test-patterns.ts";

/** Output that shows the tests never got as far as judging the code. A parser under test must not match by its errors. */
const OWN_ERRORS: readonly (readonly [RegExp, string])[] = [
  [/Transform failed with|Failed to parse source|\[PARSE_ERROR\]|error TS1\d{3}:|SyntaxError\[ @/, "a syntax error"],
  [/Jest encountered an unexpected token|Parse error: {1,2}syntax error|an unclosed delimiter/, "a syntax error"],
  [/\.go:\d+:\d+: (?:syntax error|expected |missing ',')|\.(?:rb:|sh: line )\d+: syntax error/, "a syntax error"],
  [/^error: expected (?:one of|item|expression|identifier)/m, "a syntax error"],
  [/\.go:\d+:\d+: .{0,200}(?:imported and not used|declared and not used)/, "code that does not compile"],
  [/fixture '\w+' not found/, "a missing fixture"],
  [/No test(?:s| files| suites?) found(?!, exiting with code 0)|no tests ran|Ran 0 tests/, "no test to run"],
  [/must contain at least one test/, "no test to run"],
];

/** Node and Python name the file that does not parse, quote a few lines, and then give the error. */
const UNPARSED =
  /^(.{1,500})(?::\d+|", line \d+)\n(?=(?:.{0,2000}\n){0,4}[#E ]{0,12}(?:Syntax|Indentation|Tab)Error: (?!.{0,300}(?:provide an export|Named export)))/gm;
const UNDEFINED_NAME = /(?:ReferenceError: |NameError: name ')([\w$]{1,100})'? is not defined/;
const MISSING_MODULE = /(?:Cannot find (?:module|package)|(No module named)) '([^'\n]{1,400})'/;
const LOCAL_MODULE = /^(?:[./]|[@~#]\/|src\/)/;

interface Failure {
  readonly exitCode: number | null;
  readonly output: string;
  /** The text of the new tests. */
  readonly tests: string;
  /** The tests and stubs that were written. */
  readonly paths: readonly string[];
  /** The files that later tasks will write, if a planner named them. */
  readonly planned: readonly string[];
}

/** What is wrong with failing tests themselves. Undefined if they fail for want of the behaviour, as far as shows. */
export function ownError(failure: Failure): string | undefined {
  const { exitCode, output, tests, paths } = failure;
  if (exitCode === null) return "a hang";
  if (exitCode === 126 || exitCode === 127) return "a command that cannot be started";
  // A test may expect those very words, and a runner prints what was expected.
  const known = OWN_ERRORS.find(([pattern]) => pattern.test(output) && !pattern.test(tests))?.[1];
  if (known) return known;
  const unparsed = [...output.matchAll(UNPARSED)].map(([, file = ""]) => file);
  if (unparsed.some((file) => paths.some((path) => file.endsWith(path)))) return "a syntax error";
  return undefinedName(failure) ?? missingModule(failure);
}

/** The same error is rightly red when it is the code under test that lacks the name. */
function undefinedName({ output, tests }: Failure): string | undefined {
  const name = UNDEFINED_NAME.exec(output)?.[1];
  if (name === undefined || /^from \S+ import \*/m.test(tests)) return undefined;
  const word = `(?<![\\w$.])${name.replaceAll("$", "\\$&")}(?![\\w$])`;
  const [named, used] = [new RegExp(word), new RegExp(`${word}[(.]`)];
  const defined = new RegExp(`(?:const|let|var|function|class|def) ${word}|${word} = `);
  const isDefined = tests.split("\n").some((line) => (IMPORT_LINE.test(line.trim()) ? named : defined).test(line));
  return used.test(tests) && !isDefined ? `a name that they never define or import, ${name}` : undefined;
}

function missingModule({ output, planned }: Failure): string | undefined {
  const [, isPython, module] = MISSING_MODULE.exec(output) ?? [];
  if (module === undefined) return undefined;
  const isPackage = !isPython && !LOCAL_MODULE.test(module);
  if (planned.length === 0) return isPackage ? `a package that is not installed, ${module}` : undefined;

  const stem = isPython ? module.split(".").at(-1) : posix.basename(module).split(".")[0];
  const mayBring = (file: string): boolean =>
    posix.extname(file) === "" ||
    file.split(/[/.]/).includes(stem ?? "") ||
    (!LOCAL_MODULE.test(module) && TOOLCHAIN_PATHS.includes(posix.basename(file)));
  return planned.some(mayBring) ? undefined : `an import of ${module}, which no task will write`;
}
