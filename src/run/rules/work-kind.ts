import { posix } from "node:path";
import { fileKind } from "../../change/file-kind.ts";
import type { RunState, WorkKind } from "../state.ts";
import type { Edit } from "./edits.ts";
import { compareCode } from "./same-code.ts";
import { inlineTests, isTestFile, runnerSettings, withoutInlineTests } from "./test-parts.ts";
import { TEST_TOOLING } from "./test-patterns.ts";

/** When the stories of an epic are of different kinds, the first of these among them holds for the whole change. */
const STRICTEST_FIRST: readonly WorkKind[] = ["behaviour", "refactor", "chore", "tests", "none"];

/** What the planners or testers said the whole run is. Undefined if none of them said. */
export function declaredKind({ declaredKinds }: Pick<RunState, "declaredKinds">): WorkKind | undefined {
  return STRICTEST_FIRST.find((kind) => Object.values(declaredKinds).includes(kind));
}

/** The key of `declaredKinds` for a story, or for a run without stories. */
export function kindKey(story: string | undefined): string {
  return story === undefined ? "request" : `story:${story}`;
}

export interface TestLayout {
  readonly isTest: (path: string) => boolean;
  /** The verify commands, with the package scripts that they start. */
  readonly commands: readonly string[];
}

/** The edits to product code, without any tests that live inside those files. */
export function sourceEdits(edits: readonly Edit[], { isTest, commands }: TestLayout): Edit[] {
  const isRunnerScript = ({ path, before, after }: Edit): boolean =>
    runnerSettings(path, after || before, commands) === (after || before);
  return edits
    .filter(({ path }) => !isTest(path) && (fileKind(path) === "source" || fileKind(path) === "test"))
    .filter((edit) => !isRunnerScript(edit))
    .map((edit) => ({
      ...edit,
      before: withoutInlineTests(edit.path, edit.before),
      after: withoutInlineTests(edit.path, edit.after),
    }))
    .filter(({ before, after }) => before.replace(/\n\s*\n/g, "\n").trim() !== after.replace(/\n\s*\n/g, "\n").trim());
}

/**
 * The kind that a diff is held to. A diff that does not fit its declared kind is held to `behaviour`, and `mismatch`
 * says why. With no declared kind, only what the diff proves is inferred.
 */
export function kindOfDiff(
  declared: WorkKind | undefined,
  edits: readonly Edit[],
  layout: TestLayout,
): { kind: WorkKind; mismatch?: string } {
  if (declared === "behaviour" || declared === "refactor") return { kind: declared };
  // A file in a folder such as `src/test-utils/` may be either product code or a test's helper. The kind tells which.
  const source = sourceEdits(edits, layout).filter(({ path }) => declared !== "tests" || !isTestFile(path));
  const compare = (some: readonly Edit[]): ReturnType<typeof compareCode> =>
    some.some(({ isExcerpt }) => isExcerpt) ? "different" : compareCode(some);
  const comparison = compare(source);
  const logic = comparison === "same" ? undefined : (source.find((edit) => compare([edit]) !== "same") ?? source[0]);
  const notTests = logic ?? edits.find((edit) => !servesTests(edit, layout));

  if (declared === undefined) {
    if (comparison !== "same") return { kind: comparison === "different" ? "behaviour" : "refactor" };
    const hasTests = edits.some(
      ({ path, before, after }) =>
        layout.isTest(path) || inlineTests(path, before).join() !== inlineTests(path, after).join(),
    );
    return { kind: hasTests && !notTests ? "tests" : "chore" };
  }
  const misfit = { chore: logic, tests: notTests, none: edits[0] }[declared];
  if (!misfit) return { kind: declared };
  const what = misfit === logic ? "the logic of " : "";
  return { kind: "behaviour", mismatch: `It was declared \`${declared}\`, but it changes ${what}${misfit.path}.` };
}

/** Tests come with settings, development dependencies and a line in the docs. Source files get here only if their logic is unchanged. */
function servesTests({ path, before, after }: Edit, { commands }: TestLayout): boolean {
  return (
    isTestFile(path) ||
    ["source", "lockfile", "docs"].includes(fileKind(path)) ||
    TEST_TOOLING.test(posix.basename(path)) ||
    runnerSettings(path, before, commands) !== runnerSettings(path, after, commands)
  );
}
