import type { Change } from "../change/change.ts";
import type { Range } from "./range.ts";
import { readChange } from "./read-change.ts";
import { git, type Repository } from "./repository.ts";

/** The first commit of a range that is no merge, with its subject alone, as GitHub lists it. */
export async function firstCommitOf(repository: Repository, range: Range): Promise<Change | undefined> {
  const commits = range.from ? `${range.from}..${range.to}` : range.to;
  const options = ["--reverse", "--topo-order", "--no-merges", "--parents"];
  const [to, from] =
    (await git(repository.root, ["rev-list", ...options, commits, "--"])).split("\n", 1)[0]?.split(" ") ?? [];
  return to ? { ...(await readChange(repository, { from, to, name: range.name })), body: "" } : undefined;
}
