import { posix } from "node:path";
import type { TestResult } from "../reports/test-result.ts";
import { runnable } from "./test-parts.ts";

// Which existing test files `verify.test_files` is tried on, and whether it ran them as the whole suite does.

const MAX_PROJECTS = 4;
const MANIFEST =
  /^(?:package\.json|pyproject\.toml|setup\.py|requirements\.txt|go\.mod|Cargo\.toml|Gemfile|composer\.json|mix\.exs|pom\.xml|build\.gradle(?:\.kts)?|.+\.[cf]sproj)$/;
/** Tests in such places tend to be slow, or to have a runner of their own. */
const UNUSUAL =
  /(?:^|[/._-])(?:e2e|integration|browser|playwright|cypress|system|smoke|bench\w*|perf|fuzz|examples?|test-d)[/._-]/i;

export interface Sample {
  readonly file: string;
  /** Its tests that passed in the whole suite. Empty if the suite's report does not name the file. */
  readonly passing: readonly TestResult[];
}

export interface SampleOptions {
  /** Every file of the commit. */
  readonly paths: readonly string[];
  readonly isTest: (path: string) => boolean;
  /** `verify.test`, and what it reported. */
  readonly command: string;
  readonly tests: readonly TestResult[];
}

/**
 * For each project in the repository, its test files, with the best sample first. A project is a folder with a
 * manifest, together with the files of one language in it.
 */
export function sampleCandidates({ paths, isTest, command, tests }: SampleOptions): Sample[][] {
  const roots = new Set(paths.filter((path) => MANIFEST.test(posix.basename(path))).map((path) => posix.dirname(path)));
  const rootOf = (path: string): string => {
    const folder = posix.dirname(path);
    return folder === "." || roots.has(folder) ? folder : rootOf(folder);
  };
  const byFile = grouped(tests, ({ file = "" }) => file);
  const projects = grouped(runnable(paths.filter(isTest)), (path) => `${rootOf(path)} ${languageOf(path)}`);
  const words = new Set(command.split(/[\s;&|()"'=]+/).map((word) => posix.join(word, ".").replace(/\/$/, "")));
  const reportedRoots = new Set(paths.filter((path) => byFile.has(path)).map(rootOf));

  const candidates = [...projects.values()].map((files) => {
    const root = rootOf(files[0] ?? "");
    // With no report to go by, only a folder that the command enters is known to be tested.
    const isNamed = root !== "." && words.has(root);
    const mayGuess = !reportedRoots.has(root) && (isNamed || (root === "." && reportedRoots.size === 0));
    const samples = files
      .map((file) => ({ file, passing: (byFile.get(file) ?? []).filter(({ status }) => status === "passed") }))
      .filter(({ passing }) => mayGuess || passing.length > 0);
    const drawbacks = ({ file }: Sample): number =>
      Number(UNUSUAL.test(file)) + Number(byFile.get(file)?.some(({ status }) => status === "failed") ?? false);
    return { isNamed, samples: typicalFirst(samples).sort((a, b) => drawbacks(a) - drawbacks(b)) };
  });
  const ranked = candidates
    .filter(({ samples }) => samples.length > 0)
    .sort((a, b) => Number(b.isNamed) - Number(a.isNamed) || b.samples.length - a.samples.length)
    .map(({ samples }) => samples);
  // Guesses in a second language would be scripts that the suite never runs.
  const isGuess = (samples: readonly Sample[]): boolean => samples[0]?.passing.length === 0;
  const rootsInOrder = ranked.map((samples) => rootOf(samples[0]?.file ?? ""));
  return ranked
    .filter((samples, at) => !isGuess(samples) || rootsInOrder.indexOf(rootsInOrder[at] ?? "") === at)
    .slice(0, MAX_PROJECTS);
}

/** By distance from the median size. The smallest file may import nothing, and so pass with any flags; the largest is slow. */
function typicalFirst(samples: readonly Sample[]): Sample[] {
  const median = samples.map(({ passing }) => passing.length).sort((a, b) => a - b)[samples.length >> 1] ?? 0;
  return samples.toSorted((a, b) => Math.abs(a.passing.length - median) - Math.abs(b.passing.length - median));
}

function languageOf(path: string): string {
  return posix.extname(path).replace(/^\.[cm]?[jt]sx?$/, ".js");
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

/**
 * What went wrong when `verify.test_files` ran a sample, as the end of a sentence that starts with the command.
 * @param expectsReport the whole suite's runner reports by itself, so it would have reported here too.
 */
export function sampleProblem(
  { file, passing }: Sample,
  { exitCode, tests }: { readonly exitCode: number | null; readonly tests?: readonly TestResult[] | undefined },
  expectsReport: boolean,
): string | undefined {
  if (exitCode === null) return `does not end on ${file}`;
  const [passed, failed] = [
    (tests ?? []).filter(({ status }) => status === "passed"),
    (tests ?? []).filter(({ status }) => status === "failed"),
  ];
  if (passed.length === 0 && failed.some(({ wholeFile }) => wholeFile)) return `cannot load ${file}`;
  if (passed.length + failed.length === 0 || passing.length === 0) {
    if (exitCode !== 0) return `fails on ${file}`;
    return passed.length === 0 && (tests !== undefined || expectsReport) ? `runs no test of ${file}` : undefined;
  }

  // Names are compared, since a test's id may hold its package or a counter, which differ when it runs alone.
  const wanted = new Set(passing.map(({ name }) => name));
  const own = passed.filter((test) => (test.file ?? file) === file);
  const seen = new Set(own.map(({ name }) => name));
  const ids = new Set(passing.map(({ id }) => id));
  const broken = failed.find(({ id, name }) => ids.has(id) || (wanted.has(name) && !seen.has(name)));
  if (broken) return `fails the test \`${broken.id}\``;
  // A name that holds the time is new in each run, so an equal number of names will do.
  if (seen.size >= wanted.size) return undefined;
  if (seen.size === 0) return `runs no test of ${file}`;
  return `does not run the test \`${passing.find(({ name }) => !seen.has(name))?.id}\``;
}
