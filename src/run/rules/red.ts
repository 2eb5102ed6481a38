import { posix } from "node:path";

/** Output that shows the tests never got as far as judging the code. */
const OWN_ERRORS: readonly (readonly [RegExp, string])[] = [
  // A caret above it tells a file that does not parse from a SyntaxError that the code under test throws.
  [/\^[\s#E]{1,40}SyntaxError(?!.{0,300}(?:provide an export|Named export))/, "a syntax error"],
  [/IndentationError|TabError|Transform failed|Failed to parse source|PARSE_ERROR|error TS1\d{3}:/, "a syntax error"],
  [/encountered an unexpected token|syntax error[:,]|Parse error:|unclosed delimiter/, "a syntax error"],
  [/^error: expected (?:one of|item|expression|identifier)/m, "a syntax error"],
  [/imported and not used|declared and not used/, "code that does not compile"],
  [/fixture '\w+' not found/, "a missing fixture"],
  [/Cannot find (?:package|module) '(?![./]|[@~#]\/|src\/)/, "a package that is not installed"],
  [/No test(?:s| files| suites?) found|no tests ran|Ran 0 tests|must contain at least one test/i, "no test to run"],
];

const UNDEFINED_NAME = /(?:ReferenceError: |NameError: name ')([\w$]{1,100})'? is not defined/;
const MISSING_MODULE = /(?:Cannot find module|No module named) '([^'\n]{1,400})'/;

interface Failure {
  readonly exitCode: number | null;
  readonly output: string;
  /** The text of the new tests. */
  readonly tests: string;
  /** The files that later tasks will write, if a planner named them. */
  readonly planned: readonly string[];
}

/** What is wrong with failing tests themselves. Undefined if they fail for want of the behaviour, as far as shows. */
export function ownError({ exitCode, output, tests, planned }: Failure): string | undefined {
  if (exitCode === null) return "a hang";
  if (exitCode === 126 || exitCode === 127) return "a command that cannot be started";
  const known = OWN_ERRORS.find(([pattern]) => pattern.test(output))?.[1];
  if (known) return known;

  const name = UNDEFINED_NAME.exec(output)?.[1];
  if (name && tests.split(/[^\w$]+/).includes(name)) return `a name that they never define or import, ${name}`;
  const module = MISSING_MODULE.exec(output)?.[1];
  if (module === undefined || planned.length === 0) return undefined;
  const last = module.includes("/") ? posix.parse(module).name : module.split(".").at(-1);
  const isPlanned = planned.some(
    (file) => posix.extname(file) === "" || file.split(/[/.]/).includes(last?.split(".")[0] ?? ""),
  );
  return isPlanned ? undefined : `an import of ${module}, which no task will write`;
}
