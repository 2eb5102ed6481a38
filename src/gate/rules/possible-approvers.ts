// Whether the people who exist can meet a requirement at all.

import { isListed, isPerson } from "../../config/accounts.ts";
import type { Login } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import { involvementOf } from "./independence.ts";
import type { Requirement } from "./requirement.ts";
import { type Approver, isApproverFor, shortfallOf } from "./shortfall.ts";

/** Each named approver who is not in the list of writers costs a request. */
const MAX_ACCESS_CHECKS = 20;

interface EligiblePeople {
  readonly logins: readonly Login[];
  /** They are too few, and there is nobody else. False also where GitHub does not tell who else there is. */
  readonly tooFew: boolean;
}

/** The writers among a requirement's approvers. Looks further than the list of writers only until `areEnough`. */
function eligiblePeople(
  { facts: { lookup, pull }, gate }: EvalContext,
  requirement: Requirement,
  areEnough: (logins: readonly Login[]) => boolean,
): EligiblePeople {
  const writers = lookup.writers();
  const logins = (writers ?? [])
    .map(({ login }) => login)
    .filter((login) => isPerson(login, gate) && isApproverFor(requirement, login));
  const known = [pull.author, ...pull.reviews.map(({ by }) => by)];
  const named = requirement.groups
    .flatMap(({ members = [] }) => members)
    .filter((member) => !member.includes("@") && isPerson(member, gate) && !isListed(member, logins))
    // The config may spell a login in another case than GitHub does.
    .map((member) => known.find((login) => login !== null && isListed(login, [member])) ?? member);
  const unlisted = [...new Set(named)];
  for (const login of unlisted.slice(0, MAX_ACCESS_CHECKS)) {
    if (areEnough(logins)) break;
    if (lookup.canWrite(login)) logins.push(login);
  }
  const knowsAll =
    unlisted.length <= MAX_ACCESS_CHECKS && requirement.groups.every(({ members }) => members ?? writers);
  return { logins, tooFew: knowsAll && !areEnough(logins) };
}

export interface PossibleApprovers {
  /** The people whose approval would count. */
  readonly approvers: readonly Approver[];
  /** The writers among the approvers whose approval would not, since they wrote or ordered the change. */
  readonly excluded: readonly Login[];
  /** Even all their approvals would not meet the requirement. */
  readonly tooFew: boolean;
}

export function possibleApprovers(context: EvalContext, requirement: Requirement): PossibleApprovers {
  const { facts, gate } = context;
  const approversAmong = (logins: readonly Login[]): Approver[] =>
    logins
      .filter((login) => gate.mutual_review || login !== facts.pull.author)
      .map((login) => ({ login, ...involvementOf(context, login) }))
      .filter(({ contributions }) => gate.mutual_review || contributions.length === 0);
  const { logins, tooFew } = eligiblePeople(
    context,
    requirement,
    (people) => shortfallOf(context, requirement, approversAmong(people)).missing === 0,
  );
  const approvers = approversAmong(logins);
  const excluded = logins.filter((login) => !approvers.some((approver) => approver.login === login));
  return { approvers, excluded, tooFew };
}

/**
 * Whether no pull request by this author could meet the requirement. Who else contributed is left out on purpose:
 * otherwise naming the only approver as a co-author would hand the decision to an admin.
 */
export function isOutOfAuthorsReach(context: EvalContext, requirement: Requirement): boolean {
  return eligiblePeople(context, requirement, (logins) => {
    const others = logins.filter((login) => login !== context.facts.pull.author);
    const coverEachGroup = requirement.groups.every((group) => others.some((login) => group.includes(login)));
    return coverEachGroup && others.length >= requirement.approvals;
  }).tooFew;
}

/** A sentence for each login in `approvers` that can never approve, perhaps because it is misspelt. */
export function namesWithoutAccess({ facts: { lookup } }: EvalContext, { groups }: Requirement): string[] {
  const writers = lookup.writers()?.map(({ login }) => login) ?? [];
  return [...new Set(groups.flatMap(({ listed = [] }) => listed))]
    .filter((name) => !name.includes("/") && !isListed(name, writers))
    .slice(0, MAX_ACCESS_CHECKS)
    .filter((login) => !lookup.canWrite(login))
    .map((login) => `\`approvers\` names \`${login}\`, who has no write access. A team is written \`org/team\`.`);
}
