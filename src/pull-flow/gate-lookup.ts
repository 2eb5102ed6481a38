import { type Change, pathsOf } from "../change/change.ts";
import { ownershipOf } from "../config/codeowners.ts";
import { CONFIG_PATHS, configOrDefaults, parseConfig } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import type { DiffRange, LogPage, Lookup, Push } from "../gate/facts.ts";
import { reapply } from "../gate/reapply.ts";
import { readPermission, readTeamMembers, readWriters } from "../github/access.ts";
import { readActivity, readPushesBy } from "../github/activity.ts";
import { type CheckMode, firstCheckPostedAt } from "../github/check.ts";
import { readDescriptions, readThreadText } from "../github/descriptions.ts";
import { compare, readCommitsBetween, readMergeBase } from "../github/diffs.ts";
import { filesAt } from "../github/files.ts";
import { memoizeLookup } from "../github/lazy-lookups.ts";
import { readBlob, readTree } from "../github/objects.ts";
import { readPullsFromBranch, readPullsWithCommit } from "../github/other-pulls.ts";
import type { Page, Repo } from "../github/repo.ts";
import type { PullState } from "../github/snapshot.ts";
import { readReviewTexts, readSuggestions, readTimeline } from "../github/timeline.ts";
import { scanChange } from "../plan/risk/assess.ts";
import type { Oid } from "../primitives.ts";
import type { Project } from "../project/project.ts";
import { catchInputError } from "../text/input-error.ts";

interface AlreadyRead {
  readonly organisationRisk?: Config["risk"] | undefined;
  readonly pullState: PullState;
  readonly project: Project;
  readonly change: Change;
  readonly mergeBase?: Oid;
}

/** The gate's lookups, answered by GitHub. Call them only inside `runWithLookups`. */
export function createLookup(
  repo: Repo,
  checkMode: CheckMode,
  { pullState, project, change, mergeBase, organisationRisk }: AlreadyRead,
): Lookup {
  const { pull, headRepository } = pullState;
  const config = configOrDefaults(project.config);
  const scanned = memoizeLookup(() => {
    const own = scanChange(change, config);
    if (!organisationRisk) return own;
    const shared = scanChange(change, { ...config, risk: organisationRisk });
    return {
      diffRisk: [...shared.diffRisk, ...own.diffRisk.map((cause) => ({ ...cause, onlyAdds: true }))],
      textRisk: (title: string, body: string | null) => [...shared.textRisk(title, body), ...own.textRisk(title, body)],
    };
  });
  const permission = memoizeLookup((login: string) => readPermission(repo, login));
  const tree = memoizeLookup((commit: Oid) => readTree(repo, commit));
  const blob = memoizeLookup((oid: Oid) => readBlob(repo, oid));

  const activity = memoizeLookup(
    (fullName: string, branch: string, page: number): Promise<Page<Push[]> | null> =>
      readActivity(repo.other(fullName), branch, page === 0 ? undefined : activity(fullName, branch, page - 1)?.next),
  );
  const log = (fullName: string | null, branch: string, page: number): LogPage | null => {
    const found = fullName === null ? null : activity(fullName, branch, page);
    return found && { pushes: found.items, last: found.next === undefined };
  };

  return {
    // GitHub says with each review whether its author can push, which saves a request. A "no" there may only mean that
    // the token cannot see the person's access, so in that case ask for their permission.
    canWrite: (login) => pullState.writers.includes(login) || ["admin", "write"].includes(permission(login) ?? ""),
    isAdmin: (login) => permission(login) === "admin",
    writers: memoizeLookup(() => readWriters(repo)),
    teamMembers: memoizeLookup((team: string) => readTeamMembers(repo, team)),
    ownership: memoizeLookup(() => ownershipOf(project.files, change.files.flatMap(pathsOf))),
    diffRisk: () => scanned().diffRisk,
    textRisk: memoizeLookup((title: string, description: string | null) => scanned().textRisk(title, description)),
    descriptions: memoizeLookup(() => readDescriptions(repo, pullState)),
    proposedConfigProblems: memoizeLookup(async () => {
      const files = await filesAt(repo, pull.head)(CONFIG_PATHS);
      const proposed = catchInputError(() => parseConfig(files));
      return proposed.ok ? [] : proposed.problems;
    }),
    headLog: (page) => log(headRepository, pull.branch, page),
    baseLog: (branch, page) => log(repo.fullName, branch, page),
    firstCheckPostedAt: memoizeLookup(() => firstCheckPostedAt(repo, checkMode, pullState.self, pull.head)),
    mergeBase: memoizeLookup((base: Oid, head: Oid) =>
      mergeBase !== undefined && base === pull.baseTip && head === pull.head
        ? mergeBase
        : readMergeBase(repo, base, head),
    ),
    changedPaths: memoizeLookup(
      async (base: Oid, head: Oid) => (await compare(repo, base, head))?.files.flatMap(pathsOf) ?? null,
    ),
    changedSince: memoizeLookup((from: DiffRange, to: DiffRange) => {
      const [oldBase, oldHead, newBase, newHead] = [from.mergeBase, from.head, to.mergeBase, to.head].map((oid) =>
        tree(oid),
      );
      if (!oldBase || !oldHead || !newBase || !newHead) return null;
      const trees = { oldBase: oldBase.tree, oldHead: oldHead.tree, newBase: newBase.tree, newHead: newHead.tree };
      return reapply(trees, (oid) =>
        [oldBase, oldHead, newBase].some(({ large }) => large.has(oid)) ? null : blob(oid),
      );
    }),
    suggestions: memoizeLookup(() => readSuggestions(repo, pull.number)),
    timeline: memoizeLookup((number: number) => readTimeline(repo, number)),
    threadText: memoizeLookup((number: number) => readThreadText(repo, number)),
    reviewTexts: memoizeLookup((number: number) => readReviewTexts(repo, number)),
    pullsFromBranch: memoizeLookup((branch: string) => readPullsFromBranch(repo, branch)),
    pullsWithCommit: memoizeLookup((commit: Oid) => readPullsWithCommit(repo, commit)),
    pushesBy: memoizeLookup((login: string) => readPushesBy(repo, login)),
    commitsBetween: memoizeLookup((base: Oid, head: Oid) => readCommitsBetween(repo, base, head)),
  };
}
