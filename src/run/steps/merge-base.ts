import { globMatcher } from "../../config/globs.ts";
import { editorResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial, conflictMaterial } from "../prompts/material.ts";
import { commitMessage } from "../rules/commit-message.ts";
import { rejectedEdits } from "../rules/edits.ts";
import { roleFor } from "../rules/stages.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import type { RunState } from "../state.ts";
import { type Conflict, type MergeSides, mergeTrees, pathsWithMarkers } from "../workspace/merge.ts";
import { testLayout } from "./commands.ts";
import { repair } from "./repair.ts";
import { runWithRetries } from "./run-with-retries.ts";
import { verifyAll } from "./verify.ts";

const MAX_CONFLICTS = 100;
const MAX_NAMED = 10;
const MERGE_BY_HAND = "Merge the base branch yourself, then set `swarm:fix` again if feedback is left.";

/**
 * Merges the base branch into a pull request, as one commit that holds the agents' resolutions. If that fails, the head
 * stays where it was, so conflict markers are never published. @throws Stop
 */
export async function mergeBase(run: Run, merge: NonNullable<RunState["merge"]>): Promise<void> {
  const { state, config, repository } = run;
  const sides = { base: state.base, ours: state.start, theirs: merge.tip };
  const parents = [sides.ours, sides.theirs];
  const { tree, conflicts } = await mergeTrees(repository, sides);
  const unresolved = await repository.commit(tree, parents, "Unresolved merge");
  await refuseUnresolvable(run, unresolved, conflicts, sides);

  const paths = conflicts.map(({ path }) => path);
  const forTester = await testersPaths(run, unresolved, paths, sides);
  const parts = [
    { duty: "test", own: conflicts.filter(({ path }) => forTester.has(path)) },
    { duty: "build", own: conflicts.filter(({ path }) => !forTester.has(path)) },
  ] as const;
  const turns = parts.filter(({ own }) => own.length > 0);
  Object.assign(state, { base: merge.tip, head: unresolved });
  merge.commit = unresolved;
  try {
    for (const { duty, own } of turns) await resolve(run, duty, own, sides);
    // One agent may have resolved its files, and the next may have run a tool that wrote a lockfile anew.
    const left = await pathsWithMarkers(repository, state.head, paths, sides);
    if (left.length > 0) throw new Stop("failed", `Conflict markers are left in ${named(left)}. ${MERGE_BY_HAND}`);
  } catch (error) {
    Object.assign(state, { base: sides.base, head: sides.ours, drafts: {}, changedTests: [], explanations: [] });
    delete merge.commit;
    throw error;
  }

  const resolved = paths.length > 0 ? `Conflicts were resolved in ${named(paths)}.` : "There were no conflicts.";
  const message = commitMessage(
    {
      title: "Merge the base branch",
      type: "chore",
      role: turns.map(({ duty }) => roleFor(duty, run.recipe, state).role).join(" and the ") || "merge step",
      explanation: [resolved, ...(state.explanations ?? []).map(({ text }) => text)].join("\n\n"),
    },
    state,
    config.run.sign_off,
  );
  const commit = await repository.commit(await repository.treeOf(state.head), parents, message);
  Object.assign(merge, { commit, conflicts: paths, testConflicts: [...forTester] });
  Object.assign(state, { head: commit, testerFiles: [], changedTests: [...forTester] });
  addRemark(run, `The base branch was merged, at ${merge.tip.slice(0, 7)}. ${resolved}`);
  run.save();
}

/** Two sides that merge without a conflict can still break each other, as when one calls what the other renamed. */
export async function repairMerge(run: Run): Promise<void> {
  const { failure } = await verifyAll(run, run.state.head);
  if (!failure) return;
  const spec = {
    key: "merged",
    agent: roleFor("build", run.recipe, run.state),
    title: "Repair the pull request after the merge",
    wave: "I",
    scope: { files: "any", tests: "frozen" },
    instruction: INSTRUCTIONS.repairMerge,
    material: await changeMaterial(run),
    error: failure.error,
  } as const;
  const last = await repair(run, spec, (commit) => verifyAll(run, commit));
  if (last) throw new Stop("failed", `With the base branch merged, the pull request fails verification. ${last.error}`);
}

/** @throws Stop before anything is spent, if a conflict needs a person. */
async function refuseUnresolvable(
  { config, repository }: Run,
  unresolved: string,
  conflicts: readonly Conflict[],
  sides: MergeSides,
): Promise<void> {
  const refuse = (paths: readonly string[], why: string): void => {
    if (paths.length === 0) return;
    const what = `The pull request conflicts with its base in ${named(paths)}`;
    throw new Stop("blocked", `${what}. ${why} Nothing was spent. ${MERGE_BY_HAND}`);
  };
  const paths = conflicts.map(({ path }) => path);
  // The publish job refuses changes under .github/, whatever the config says.
  const matchers = [globMatcher(config.run.protected_paths), globMatcher([".github/**"])];
  refuse(
    paths.filter((path) => matchers.some((matches) => matches(path))),
    "Agents may not change a protected path.",
  );
  if (paths.length > MAX_CONFLICTS) refuse(paths, `Agents resolve at most ${MAX_CONFLICTS} files.`);
  const marked = await pathsWithMarkers(repository, unresolved, paths, sides);
  refuse(
    conflicts.filter(({ path, isDeletion }) => !isDeletion && !marked.includes(path)).map(({ path }) => path),
    "Agents resolve conflicts in text, and not those over a binary file, a link, a submodule or a file's place.",
  );
}

/** The files in which taking either side would be an edit that only the tester may make. */
async function testersPaths(
  run: Run,
  unresolved: string,
  paths: readonly string[],
  { ours, theirs }: MergeSides,
): Promise<Set<string>> {
  const textsAt = (commit: string): Promise<string[]> => run.repository.read(paths.map((path) => `${commit}:${path}`));
  const marked = await textsAt(unresolved);
  const found = new Set<string>();
  for (const side of [ours, theirs]) {
    const texts = await textsAt(side);
    const edits = paths.map((path, at) => ({ path, mode: "100644", before: marked[at] ?? "", after: texts[at] ?? "" }));
    const guards = { ...(await testLayout(run, side)), protectedPaths: [], holdsSecret: () => false, hasReport: false };
    for (const { path, isForTester } of rejectedEdits(edits, { files: "any", tests: "frozen" }, guards))
      if (isForTester) found.add(path);
  }
  return found;
}

async function resolve(
  run: Run,
  duty: "test" | "build",
  conflicts: readonly Conflict[],
  sides: MergeSides,
): Promise<void> {
  const agent = roleFor(duty, run.recipe, run.state);
  const files = conflicts.map(({ path }) => path);
  const title = "Resolve the merge conflicts";
  const failure = await runWithRetries(run, {
    key: `conflicts:${duty}`,
    agent,
    title,
    wave: duty === "test" ? "T" : "I",
    scope: { files, tests: duty === "test" ? "write" : "frozen" },
    instruction: INSTRUCTIONS.resolveConflicts,
    material: await conflictMaterial(run, conflicts, sides),
    result: editorResult,
    commit: { type: "chore", title },
    async validate({ work }) {
      const left = await pathsWithMarkers(run.repository, work.commit, files, sides);
      return left.length > 0 ? { kind: "conflict", error: `Conflict markers are left in ${named(left)}.` } : undefined;
    },
    accept() {},
  });
  if (failure)
    throw new Stop("failed", `The ${agent.role} could not resolve the conflicts. ${MERGE_BY_HAND}\n${failure.error}`);
}

function named(paths: readonly string[]): string {
  const more = paths.length > MAX_NAMED ? `, and ${paths.length - MAX_NAMED} more` : "";
  return paths.slice(0, MAX_NAMED).join(", ") + more;
}
