import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

/** The git directory of `owner/name` in a folder of clones, bare or not, under any of the names that people give it. */
export function findClone(clones, repo) {
  const [owner, name] = repo.split("/");
  return [repo, `${owner}+${name}`, `${owner}__${name}`, `${owner}_${name}`, `${owner}-${name}`, name]
    .flatMap((folder) => [join(folder, ".git"), folder, `${folder}.git`, join(folder, "repo")])
    .map((folder) => resolve(clones, folder))
    .find((folder) => existsSync(join(folder, "HEAD")));
}
