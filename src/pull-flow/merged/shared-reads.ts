import type { Lookup } from "../../gate/facts.ts";
import { readPermission, readTeamMembers, readWriters } from "../../github/access.ts";
import { BranchLog } from "../../github/branch-log.ts";
import { memoizeLookup } from "../../github/lazy-lookups.ts";
import { type Branch, readOrganisationBranch } from "../../github/merged-pulls.ts";
import type { Repo } from "../../github/repo.ts";
import type { Login } from "../../primitives.ts";

/** What is the same for all merges of a repository, so that an audit reads it once. Permissions and teams are today's. */
export interface SharedReads extends Pick<Lookup, "writers" | "teamMembers"> {
  permission(login: Login): string | null;
  organisationBranch(): Branch | null;
  log(fullName: string, branch: string): BranchLog;
}

/** Call all but `log` only inside `runWithLookups`. */
export function createSharedReads(repo: Repo): SharedReads {
  return {
    permission: memoizeLookup((login: Login) => readPermission(repo, login)),
    writers: memoizeLookup(() => readWriters(repo)),
    teamMembers: memoizeLookup((team: string) => readTeamMembers(repo, team)),
    organisationBranch: memoizeLookup(() => readOrganisationBranch(repo)),
    log: memoizeLookup((fullName: string, branch: string) => new BranchLog(repo.other(fullName), branch)),
  };
}
