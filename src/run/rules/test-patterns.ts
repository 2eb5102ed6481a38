// What counts as a test, or as a setting that decides which tests run.

export const RUNNER_CONFIG: readonly RegExp[] = [
  /(?:^|\/)(?:jest|vitest|playwright|cypress|karma|ava|wdio|web-test-runner)\.(?:[\w-]+\.)?(?:config|conf|workspace|setup)\.\w+$/,
  /(?:^|\/)(?:\.(?:mocharc|nycrc|c8rc|taprc)(?:\.\w+)?|\.rspec|\.npmrc|\.coveragerc|sitecustomize\.py|setupTests\.\w+)$/,
  /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|phpunit\.xml(?:\.dist)?|nextest\.toml|\.cargo\/config(?:\.toml)?)$/,
];

/** Keys of package.json that configure a test runner. */
export const PACKAGE_KEYS: readonly string[] = ["jest", "mocha", "ava", "tap", "vitest", "nyc", "c8"];

/** Files that hold other things too, and the lines or sections of them that concern tests. */
export const MIXED_CONFIG: readonly (readonly [file: RegExp, part: RegExp])[] = [
  [/(?:^|\/)(?:pyproject\.toml|setup\.cfg)$/, /^\[tool[.:]pytest.*(?:\n(?!\[).*)*/gm],
  [/(?:^|\/)Cargo\.toml$/, /^\[\[test\]\].*(?:\n(?!\[).*)*|^(?:autotests|test|doctest|harness|default-members) ?=.*/gm],
  [/(?:^|\/)(?:GNUmakefile|[Mm]akefile|[Jj]ustfile)$/, /^[\w-]{0,40}(?:test|check)[\w-]{0,40} ?:.*(?:\n[\t ].*)*/gm],
  [/(?:^|\/)vite\.config\.\w+$/, /^([\t ]{0,16})test: ?\{.*(?:\n\1[\t ].*)*/gm],
  [/(?:^|\/)pom\.xml$/, /^.{0,200}(?:skipTests|maven\.test\.|surefire|<exclude>|testFailureIgnore).*/gm],
  [/\.gradle(?:\.kts)?$/, /^(?:tasks\.)?(?:test|named\W+test|withType\W+Test)\b.*(?:\n[\t ].*)*/gm],
];

/** Languages that keep tests inside source files, and the start of such a test or block of tests. */
export const INLINE_TESTS: readonly (readonly [file: RegExp, start: RegExp])[] = [
  [/\.rs$/, /^\s*#!?\[(?:cfg\w*\(.{0,200}\btest\b|(?:\w+::)?(?:test|rstest|test_case)\b)/],
  [/\.zig$/, /^\s*test\b/],
];

/** Recognises a test that lives under an unconventional name. */
export const ASSERTS = /\b(?:assert\w*[.( ]|expect\(|(?:test|it|describe)\(["'`]|def test_)/;

/** What a test runner can be pointed at, as opposed to the data beside it. */
export const TEST_CODE =
  /\.(?:[cm]?[jt]sx?|coffee|py|rb|go|rs|zig|php|java|kts?|scala|groovy|clj[cs]?|cs|fs|swift|dart|exs?|erl|hs|ml|lua|pl|t|r|jl|c|cc|cpp|sh|bats|feature)$/i;
export const TEST_DATA = /(?:^|\/)(?:_*(?:fixtures?|mocks?|snapshots?)_*|testdata)\//i;
/** Code that tests use, or that only a type checker reads, unless it is named like a test: `test_utils.py` is one. */
export const TEST_SUPPORT =
  /(?:^|\/)(?:support|helpers?|typings?|type[_-]?(?:checks?|checking|tests?))\/|(?:^|\/)(?:conftest|__init__|(?:\w{1,100}[_-])?(?:helpers?|utils?|setup))\.\w+$/i;
export const TEST_NAME = /[._-](?:test|spec)\.\w+$|(?:^|\/)test_[^/]{1,200}\.py$/;

/** The word before a script that a command runs, options aside. */
export const STARTS_SCRIPT = /^(?:|node|tsx|ts-node|bun|(?:ba|z)?sh|python[\d.]*|ruby|perl|php|run|exec)$/;
export const SCRIPT_PATH = /\.(?:sh|bash)$|^(?:bin|scripts?|\.?ci)\//;
export const TEST_WORD = /(?<![a-z])(?:tests?|checks?|verify)(?![a-z])/;

/** A test command that may end at its first failure. */
export const STOPS_EARLY = /&&|\s(?:-x|-b|-failfast|--(?:bail|exitfirst|maxfail|fail-fast))\b/;

export const IMPORT_LINE =
  /^(?:import\b|from \S+ import\b|(?:pub )?use\s|using\s|#include\b|\} from\b|(?:(?:const|let|var) [^=]{1,400}|\} )= require\()/;

/** A test that is declared to a framework, as opposed to a script that only asserts. */
export const DECLARES_TEST =
  /^[\t ]{0,40}(?:(?:await )?(?:test|it|describe|suite)(?:\.\w+)?[( ]["'`]|def test_|#\[(?:\w+::)?test\]|func Test|@Test\b)/m;

/** The names of files that change when a suite is set up or gains a development dependency. */
export const TEST_TOOLING =
  /^(?:package\.json|pyproject\.toml|setup\.(?:py|cfg)|[\w-]*requirements[\w-]*\.txt|Cargo\.toml|go\.mod|Gemfile|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|tsconfig[\w.-]*\.json|pnpm-workspace\.yaml|\.git(?:ignore|attributes))$/;
