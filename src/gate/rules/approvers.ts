// Who may approve: turns a list of `approvers` into groups of people.

import { isListed } from "../../config/accounts.ts";
import type { Login } from "../../primitives.ts";
import type { Facts } from "../facts.ts";
import { codeList } from "../wording.ts";

/** People of whom at least one must approve. Being in a group does not imply write access, which is checked separately. */
export interface ApproverGroup {
  readonly description: string;
  /** The logins and teams that the config gives, without those from CODEOWNERS. */
  readonly listed?: readonly string[];
  /** Undefined for a group that has no list of members, such as "an admin". */
  readonly members?: readonly Login[];
  /** Some of its members could not be looked up. */
  readonly incomplete?: boolean;
  includes(person: Login): boolean;
}

interface ResolvedApprovers {
  readonly groups: readonly ApproverGroup[];
  /** For each entry that could not be looked up, such as a team that the token cannot read: the problem and its fix. */
  readonly unresolved: readonly string[];
}

export const ANY_WRITER: ApproverGroup = { description: "anyone with write access", includes: () => true };

export function adminGroup({ lookup }: Facts, description: string): ApproverGroup {
  return { description, includes: (person) => lookup.isAdmin(person) };
}

/**
 * Logins and teams form one group. With `codeowners` there is a group for each set of owners of the changed files, and
 * the logins and teams listed beside it belong to every one of those groups.
 * @param isCovered the changed files whose code owners are meant.
 */
export function resolveApprovers(
  facts: Facts,
  entries: readonly string[],
  isCovered = (_path: string): boolean => true,
): ResolvedApprovers {
  const { lookup } = facts;
  const listed = entries.filter((entry) => !isListed(entry, ["codeowners"]));
  const unresolved = new Set<string>();
  const groupOf = (names: readonly string[], forPaths = ""): ApproverGroup => {
    const members = names.flatMap((name) => {
      const team = name.includes("/") ? lookup.teamMembers(name) : [name];
      if (!team) unresolved.add(unreadableTeam(name));
      return team ?? [];
    });
    if (names.every((name) => name.includes("@"))) {
      unresolved.add(`GitHub does not tell whose address ${codeList(names)} is. Name the owner by login.`);
    }
    const description = `${codeList(names, " or ")}${forPaths}`;
    const incomplete = names.some((name) => name.includes("@") || (name.includes("/") && !lookup.teamMembers(name)));
    return { description, listed, members, incomplete, includes: (person) => isListed(person, members) };
  };

  const groups: ApproverGroup[] = [];
  if (listed.length < entries.length) {
    const ownership = lookup.ownership();
    if (!ownership)
      unresolved.add("`approvers` names `codeowners`, but there is no CODEOWNERS file of at most 256 kB. Add one.");
    for (const { owners, paths } of ownership ?? []) {
      const covered = paths.filter((path) => isCovered(path));
      if (covered.length > 0) groups.push(groupOf([...owners, ...listed], ` for ${codeList(covered)}`));
    }
    if (facts.pathsHidden) groups.push(adminGroup(facts, "an admin, for the files that GitHub does not list"));
  }
  if (groups.length === 0) groups.push(listed.length > 0 ? groupOf(listed) : ANY_WRITER);
  return { groups, unresolved: [...unresolved] };
}

function unreadableTeam(team: string): string {
  return `The team \`${team}\` cannot be read. Check its name, and give Swarmgate App credentials with the organization permission \`members: read\`, which \`GITHUB_TOKEN\` never has.`;
}
