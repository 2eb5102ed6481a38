import { isListed } from "../config/accounts.ts";
import type { Login } from "../primitives.ts";
import type { Facts } from "./facts.ts";
import { named } from "./wording.ts";

/** People of whom at least one must approve. Write access is checked apart from this. */
export interface Circle {
  readonly description: string;
  /** Everyone in it, where they are named. */
  readonly members?: readonly Login[];
  includes(person: Login): boolean;
}

interface Approvers {
  readonly circles: readonly Circle[];
  /** Why some of them cannot be told, each with its fix. */
  readonly unresolved: readonly string[];
}

export const ANYONE: Circle = { description: "anyone with write access", includes: () => true };

export function adminCircle({ lookup }: Facts, description: string): Circle {
  return { description, includes: (person) => lookup.isAdmin(person) };
}

/** Turns `gate.approvers` into circles: one, or with `codeowners` one for each set of owners. */
export function resolveApprovers(facts: Facts, entries: readonly string[]): Approvers {
  const { lookup } = facts;
  const unresolved = new Set<string>();
  const circleOf = (names: readonly string[], scope = ""): Circle => {
    const members = names.flatMap((name) => {
      const team = name.includes("/") ? lookup.teamMembers(name) : [name];
      if (!team) unresolved.add(unreadableTeam(name));
      return team ?? [];
    });
    if (names.every((name) => name.includes("@"))) {
      unresolved.add(`GitHub does not tell whose address ${named(names)} is. Name the owner by login.`);
    }
    return { description: `${named(names, " or ")}${scope}`, members, includes: (person) => isListed(person, members) };
  };

  const listed = entries.filter((entry) => !isListed(entry, ["codeowners"]));
  const circles: Circle[] = [];
  if (listed.length < entries.length) {
    const ownership = lookup.ownership();
    if (!ownership)
      unresolved.add("`approvers` names `codeowners`, but there is no CODEOWNERS file of at most 256 kB. Add one.");
    for (const { owners, paths } of ownership ?? [])
      circles.push(circleOf([...owners, ...listed], ` for ${named(paths)}`));
    if (facts.pathsHidden) circles.push(adminCircle(facts, "an admin, for the files that GitHub does not list"));
  }
  if (circles.length === 0) circles.push(listed.length > 0 ? circleOf(listed) : ANYONE);
  return { circles, unresolved: [...unresolved] };
}

function unreadableTeam(team: string): string {
  return `The team \`${team}\` cannot be read. Check its name, and give Swarmgate App credentials with the organization permission \`members: read\`, which \`GITHUB_TOKEN\` never has.`;
}

/** Why some approvers could never approve. Each person costs a lookup, so only a change to the config asks. */
export function unusableApprovers({ lookup }: Facts, entries: readonly string[], circles: readonly Circle[]): string[] {
  const logins = entries
    .filter((entry) => !/[/@]/.test(entry) && !isListed(entry, ["codeowners"]) && !lookup.canWrite(entry))
    .map((login) => `\`approvers\` names \`${login}\`, who has no write access.`);
  if (logins.length > 0) return logins;
  return circles
    .filter(({ members }) => members?.every((member) => member.includes("@") || !lookup.canWrite(member)))
    .map(({ description }) => `Nobody with write access is among ${description}.`);
}
