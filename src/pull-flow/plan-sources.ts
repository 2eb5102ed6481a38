import type { Change } from "../change/change.ts";
import { compare } from "../github/diffs.ts";
import { filesAt } from "../github/files.ts";
import { runWithLookups } from "../github/lazy-lookups.ts";
import { readPastCommits } from "../github/past-commits.ts";
import type { Repo } from "../github/repo.ts";
import type { PullState } from "../github/snapshot.ts";
import { NO_COMMITS } from "../plan/review/past-commits.ts";
import { memoryOf } from "../project/from-github.ts";
import type { Sources } from "../project/plan-for.ts";
import { approvalNeeds } from "./approval-needs.ts";
import type { JudgedPull } from "./judge-pull.ts";

/** What a plan may read about a pull request. Documents and history come from the default branch, as the config does. */
export async function pullSources(repo: Repo, { project, pullState, facts, verdict }: JudgedPull): Promise<Sources> {
  return {
    memory: await memoryOf(repo, project, pullState.outcomesTip),
    read: filesAt(repo, pullState.defaultTip),
    firstCommit: () => firstCommitOf(repo, pullState),
    // After a merge, the default branch's history holds the pull request's own commits.
    pastCommits: async (paths) =>
      pullState.state === "MERGED" ? NO_COMMITS : readPastCommits(repo, pullState.defaultTip, paths),
    needs: async (candidates) =>
      pullState.state === "OPEN" ? runWithLookups(() => approvalNeeds(facts, verdict, candidates)) : [],
  };
}

/** If the commit changes more files than GitHub will list, the change has only its headline. */
async function firstCommitOf(repo: Repo, { pull }: PullState): Promise<Change | undefined> {
  const first = pull.commits.find(({ parents }) => parents.length === 1);
  const [parent] = first?.parents ?? [];
  if (!first || parent === undefined) return undefined;
  const files = (await compare(repo, parent, first.oid))?.files ?? [];
  return { kind: "diff", title: first.headline, body: "", labels: [], files, truncated: false };
}
