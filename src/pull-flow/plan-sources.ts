import type { Change } from "../change/change.ts";
import { compare } from "../github/diffs.ts";
import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import type { PullState } from "../github/snapshot.ts";
import { memoryOf } from "../project/from-github.ts";
import type { Sources } from "../project/plan-for.ts";
import type { Project } from "../project/project.ts";

/** What persona routing may read about a pull request. Documents come from the default branch, as the config does. */
export async function pullSources(repo: Repo, project: Project, pullState: PullState): Promise<Sources> {
  return {
    memory: await memoryOf(repo, project, pullState.outcomesTip),
    read: filesAt(repo, pullState.defaultTip),
    firstCommit: () => firstCommitOf(repo, pullState),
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
