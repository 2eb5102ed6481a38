// What the gate still needs, in the terms that suggesting reviewers takes.

import { isListed, isPerson } from "../config/accounts.ts";
import { createContext } from "../gate/context.ts";
import type { Facts } from "../gate/facts.ts";
import { ANY_WRITER } from "../gate/rules/approvers.ts";
import { involvementOf } from "../gate/rules/independence.ts";
import { policyFor } from "../gate/rules/requirement.ts";
import type { Verdict } from "../gate/verdict.ts";
import { requirementName } from "../gate/wording.ts";
import type { ApprovalNeed } from "../plan/review/reviewers.ts";
import type { Login } from "../primitives.ts";

/** Where GitHub does not list the writers, each likely reviewer's access costs a request. */
const MAX_ACCESS_CHECKS = 5;

/** Empty for a draft, as the gate does not look up its approvers. Call it only inside `runWithLookups`. */
export function approvalNeeds(facts: Facts, verdict: Verdict, candidates: readonly Login[]): ApprovalNeed[] {
  const { pull, lookup } = facts;
  const unmet = verdict.requirements.filter(({ met }) => !met);
  if (pull.draft || unmet.length === 0) return [];

  const context = createContext(facts);
  const { requirements } = policyFor(context);
  // Under `mutual_review` the gate lists contributors too, but their approval covers only the others' work.
  const isIndependent = (login: Login): boolean =>
    isPerson(login, context.gate) && involvementOf(context, login).contributions.length === 0;
  const unlistedWriters = lookup.writers()
    ? []
    : candidates
        .filter((login) => !isListed(login, [pull.author ?? ""]) && isIndependent(login))
        .slice(0, MAX_ACCESS_CHECKS)
        .filter((login) => lookup.canWrite(login));

  return unmet.flatMap((result) => {
    const { kind, name, approvals, approved_by, could_approve } = result;
    const groups = requirements.find((one) => one.kind === kind && one.name === name)?.groups ?? [];
    const others = unlistedWriters.filter(
      (login) => !isListed(login, [...could_approve, ...approved_by]) && groups.some((group) => group.includes(login)),
    );
    const people = inTurn([...could_approve.filter(isIndependent), ...others], pull.number);
    const label = groups.includes(ANY_WRITER) ? null : requirementName(result);
    // Each set of code owners has to give one of the approvals.
    const fromGroups = groups
      .filter((group) => groups.length > 1 && !approved_by.some((login) => group.includes(login)))
      .map((group) => ({ name: label, missing: 1, people: people.filter((login) => group.includes(login)) }));
    const missing = Math.max(approvals - approved_by.length, fromGroups.length > 0 ? 0 : 1);
    // Once the count is reached, only the owners who have not approved yet can help.
    return missing > 0 ? [{ name: label, missing, people }, ...fromGroups] : fromGroups;
  });
}

/** Starts with another person for each pull request, so that among equals the same one is not always asked. */
function inTurn(people: readonly Login[], number: number): Login[] {
  const sorted = people.toSorted();
  const first = (number - 1) % Math.max(sorted.length, 1);
  return [...sorted.slice(first), ...sorted.slice(0, first)];
}
