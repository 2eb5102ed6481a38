import type { RunRepository } from "../../run/workspace/run-repository.ts";
import { withoutSignOff } from "./push-rules.ts";

interface Commit {
  readonly id: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly message: string;
}

/**
 * The id that each of the run's commits has on a branch, for those that are there. A commit that GitHub signed has
 * another id than the run's, and is known by having the same files, parents and message.
 * @param known commits that are not the run's, such as its start.
 */
export async function publishedIds(
  repository: RunRepository,
  head: string,
  tip: string,
  known: readonly string[],
): Promise<Map<string, string>> {
  const list = async (from: string): Promise<Commit[]> => {
    const args = ["rev-list", "--reverse", "--topo-order", "--no-commit-header", "--format=%x00%H %T %P%n%B"];
    const records = (await repository.git([...args, from, "--not", ...known, "--"])).split("\0").slice(1);
    return records.map((record) => {
      const [ids = "", ...lines] = record.split("\n");
      const [id = "", tree = "", ...parents] = ids.split(" ");
      return { id, tree, parents, message: withoutSignOff(lines.join("\n")) };
    });
  };
  const contentOf = ({ tree, parents, message }: Commit): string => [tree, ...parents, message].join();
  const onBranch = await list(tip);
  const present = new Set(onBranch.map(({ id }) => id));
  const byContent = new Map(onBranch.map((commit) => [contentOf(commit), commit.id]));
  const published = new Map<string, string>();
  for (const commit of await list(head)) {
    const parents = commit.parents.map((parent) => published.get(parent) ?? parent);
    const id = present.has(commit.id) ? commit.id : byContent.get(contentOf({ ...commit, parents }));
    if (id) published.set(commit.id, id);
  }
  return published;
}
