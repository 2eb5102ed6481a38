import { posix } from "node:path";
import { TOOLCHAIN_PATHS } from "../../config/detect-commands.ts";
import { IMPORT_LINE } from "./test-patterns.ts";

/** A name or module that does not exist yet is left out: "cannot find symbol", E0425 and E0432 are rightly red. */
const JAVAC_SYNTAX =
  /\.java:(?:\d+:|\[\d+,\d+\])(?: error:)? (?:(?:['<]|class, ).{1,60} expected\b|illegal (?:start|character|escape)|unclosed |not a statement|reached end of file|'\w+' without '|invalid method declaration|orphaned )/;
/** The line with the arrow tells rustc's errors from those of a parser under test. */
const RUSTC_SYNTAX =
  /^error(?:\[E07(?:48|58|6[2356])\]: |: (?:expected |(?:unexpected|mismatched) closing delimiter|unknown (?:start of token|character escape)|character literal ))[^\n]{0,300}\n *--> [^\n]{1,500}\.rs:\d/m;

/** Output that shows the tests never got as far as judging the code. A parser under test must not match by its errors. */
const OWN_ERRORS: readonly (readonly [RegExp, string])[] = [
  [/Transform failed with|Failed to parse source|\[PARSE_ERROR\]|error TS1\d{3}:|SyntaxError\[ @/, "a syntax error"],
  [/Jest encountered an unexpected token|Parse error: {1,2}syntax error|an unclosed delimiter/, "a syntax error"],
  [/\.go:\d+:\d+: (?:syntax error|expected |missing ',')|\.(?:rb:|sh: line )\d+: syntax error/, "a syntax error"],
  [/\.go:\d+:\d+: (?:illegal (?:character|rune)|[a-z ]{1,20} not terminated|newline in string)/, "a syntax error"],
  [/^error: expected (?:one of|item|expression|identifier)/m, "a syntax error"],
  [RUSTC_SYNTAX, "a syntax error"],
  [JAVAC_SYNTAX, "a syntax error"],
  [/(?:Rolldown|Rollup)Error: Parse failure|SyntaxError \[ERR_INVALID_TYPESCRIPT_SYNTAX\]/, "a syntax error"],
  [/\.go:\d+:\d+: .{0,200}(?:imported and not used|declared and not used)/, "code that does not compile"],
  [/fixture '\w+' not found/, "a missing fixture"],
  [/No test(?:s| files| suites?) found(?!, exiting with code 0)|no tests ran|Ran 0 tests/, "no test to run"],
  [/must contain at least one test/, "no test to run"],
];

/** Node and Python name the file that does not parse, quote a few lines, and then give the error. */
const UNPARSED =
  /^(.{1,500})(?::\d+|", line \d+)\n(?=(?:.{0,2000}\n){0,4}[#E ]{0,12}(?:Syntax|Indentation|Tab)Error: (?!.{0,300}(?:provide an export|Named export)))/gm;
/** Babel names the file in the error. For a missing bracket, Jest 30 prints nothing else. */
const UNPARSED_BY_BABEL = /SyntaxError: (\/.{1,500}?): .{1,300} \(\d+:\d+\)/g;
const UNDEFINED_NAME = /(?:ReferenceError: |NameError: name ')([\w$]{1,100})'? is not defined/;
const MISSING_MODULE = /(?:Cannot find (?:module|package)|(No module named)) '([^'\n]{1,400})'/;
/** Paths, and aliases that cannot be a package's name, such as $lib/x, @/x, ~/x and #x. */
const LOCAL_MODULE = /^(?:[./$~#]|@\/|src\/)/;

interface Failure {
  readonly exitCode: number | null;
  readonly output: string;
  /** The text of the new tests. */
  readonly tests: string;
  /** The tests and stubs that were written. */
  readonly paths: readonly string[];
  /** The files that later tasks will write, if a planner named them. */
  readonly planned: readonly string[];
  /** Whether the project's other files import from `missingImportPrefix`, which makes that an alias. */
  readonly isImportedElsewhere?: boolean;
}

/** What is wrong with failing tests themselves. Undefined if they fail for want of the behaviour, as far as shows. */
export function ownError(failure: Failure): string | undefined {
  const { exitCode, output, tests, paths } = failure;
  if (exitCode === null) return "a hang";
  if (exitCode === 126 || exitCode === 127) return "a command that cannot be started";
  // A test may expect those very words, and a runner prints what was expected.
  const known = OWN_ERRORS.find(([pattern]) => pattern.test(output) && !pattern.test(tests))?.[1];
  if (known) return known;
  const unparsed = [...output.matchAll(UNPARSED), ...output.matchAll(UNPARSED_BY_BABEL)].map(([, file = ""]) => file);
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

/** The start of a missing import that may be either a package or an alias, such as "@app/" or "lib/". */
export function missingImportPrefix(output: string): string | undefined {
  const [message, isPython, module] = MISSING_MODULE.exec(output) ?? [];
  if (module === undefined || isPython || LOCAL_MODULE.test(module)) return undefined;
  // For an import of "lib/x", Node says only that it cannot find the package "lib".
  return module.includes("/") || message?.includes("find package") ? `${module.split("/")[0]}/` : undefined;
}

function missingModule({ output, tests, planned, isImportedElsewhere }: Failure): string | undefined {
  const [, isPython, module] = MISSING_MODULE.exec(output) ?? [];
  if (module === undefined) return undefined;
  // Node names only the first part of "$lib/mean", so the whole is taken from the tests.
  const strings = [...tests.matchAll(/["']([^"'\s]{1,400})["']/g)].map(([, text = ""]) => text);
  const imports = [module, ...strings.filter((text) => text.startsWith(`${module}/`))];
  const isLocal = imports.some((one) => LOCAL_MODULE.test(one) || (isImportedElsewhere && one.includes("/")));
  if (planned.length === 0) return isPython || isLocal ? undefined : `a package that is not installed, ${module}`;

  const stems = imports.map((one) =>
    isPython ? one.split(".").at(-1) : posix.basename(one).split(/[.#]/).find(Boolean),
  );
  // A task that edits the manifest may add the package. "@app/x" may be one even if others of that scope are imported.
  const mayBring = (file: string): boolean =>
    posix.extname(file) === "" ||
    file.split(/[/.]/).some((part) => stems.includes(part)) ||
    (!LOCAL_MODULE.test(module) && TOOLCHAIN_PATHS.includes(posix.basename(file)));
  return planned.some(mayBring) ? undefined : `an import of ${imports.at(-1)}, which no task will write`;
}
