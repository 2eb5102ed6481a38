import type { LogPage, Lookup, OtherPull, Pull, Push } from "../../gate/facts.ts";
import { BranchLog } from "../../github/branch-log.ts";
import { memoizeLookup } from "../../github/lazy-lookups.ts";
import type { Login, Time } from "../../primitives.ts";
import type { MergeReading } from "./state-at-merge.ts";

/** `Lookup.pushesBy` gives an account's latest pushes, this many at most. Later ones crowd out those before the merge. */
const MAX_PUSHES_BY = 100;
export const EARLIER_PUSHES = "an agent's pushes from before the merge";

/** Answers the gate's lookups as at the merge, and notes a gap wherever the gate asks for what GitHub does not show. */
export function lookupAtMerge({ repo, shared, today, merge, gaps }: MergeReading, pull: Pull, lookup: Lookup): Lookup {
  const noteIfNull = <T>(answer: T | null, what: string): T | null => {
    if (answer === null) gaps.set(what, "approvals");
    return answer;
  };
  // In the second of the merge, the branch may also have been deleted, and the base has got the merge itself.
  const wasNewest = (tip: string) => (push: Push) => push.at < merge.at || (push.at === merge.at && push.after === tip);
  const headLog = today.headRepository === null ? null : new BranchLog(repo.other(today.headRepository), pull.branch);
  const baseLog = memoizeLookup((branch: string, page: number): Promise<LogPage | null> => {
    const isNewest = (push: Push): boolean =>
      branch === pull.base ? push.at <= merge.at && push.after === pull.baseTip : push.at <= merge.at;
    return shared.log(repo.fullName, branch).pageFrom(isNewest, page);
  });
  const canWrite = (login: Login): boolean =>
    today.writers.includes(login) || ["admin", "write"].includes(shared.permission(login) ?? "");
  const untilMerge = <T extends { at: Time }>(items: readonly T[]): T[] => items.filter(({ at }) => at <= merge.at);
  const pullsAtMerge = (pulls: readonly OtherPull[]): OtherPull[] =>
    pulls
      .filter(({ openedAt }) => openedAt <= merge.at)
      .map((other) => ((other.closedAt ?? 0) >= merge.at ? { ...other, closedAt: null, mergeCommit: null } : other));
  const COMMITS = "some earlier commits";

  return {
    ...lookup,
    canWrite,
    isAdmin: (login) => shared.permission(login) === "admin",
    writers: shared.writers,
    teamMembers(team) {
      const members = shared.teamMembers(team);
      if (members === null) gaps.set(`the members of \`${team}\``, "rules");
      return members;
    },
    descriptions() {
      const versions = untilMerge(lookup.descriptions());
      if (versions.some(({ text }) => text === null)) gaps.set("an earlier version of the description", "rules");
      return versions;
    },
    headLog: memoizeLookup((page: number) => headLog?.pageFrom(wasNewest(pull.head), page) ?? null),
    baseLog(branch, page) {
      const found = baseLog(branch, page);
      // An empty log would tell the gate that the branch had never moved.
      return noteIfNull(found?.pushes.length === 0 && page === 0 ? null : found, `the pushes to \`${branch}\``);
    },
    mergeBase: (base, head) => noteIfNull(lookup.mergeBase(base, head), COMMITS),
    changedPaths: (base, head) => noteIfNull(lookup.changedPaths(base, head), COMMITS),
    changedSince: (from, to) => noteIfNull(lookup.changedSince(from, to), COMMITS),
    timeline(number) {
      const events = noteIfNull(lookup.timeline(number), `the events of issue ${number}`);
      if (events?.some(({ kind, at }) => kind === "comment_deleted" && at > merge.at)) {
        gaps.set("a comment that was deleted after the merge, and may have given an agent work", "approvals");
      }
      return events && untilMerge(events);
    },
    threadText(number) {
      const thread = noteIfNull(lookup.threadText(number), `the text of issue ${number}`);
      if (thread === null) return null;
      const descriptions = untilMerge(thread.descriptions);
      if (descriptions.some(({ text }) => text === null)) {
        gaps.set(`an earlier version of the text of issue ${number}`, "approvals");
      }
      const renames = (lookup.timeline(number) ?? []).filter((event) => event.kind === "renamed");
      return { title: renames.find(({ at }) => at > merge.at)?.from ?? thread.title, descriptions };
    },
    reviewTexts: (number) => untilMerge(lookup.reviewTexts(number)),
    pullsFromBranch: (branch) => pullsAtMerge(lookup.pullsFromBranch(branch)),
    pullsWithCommit: (commit) => pullsAtMerge(lookup.pullsWithCommit(commit)),
    pushesBy(login) {
      const pushes = lookup.pushesBy(login);
      const earlier = untilMerge(pushes);
      if (pushes.length >= MAX_PUSHES_BY && earlier.length < pushes.length) gaps.set(EARLIER_PUSHES, "approvals");
      return earlier;
    },
  };
}
