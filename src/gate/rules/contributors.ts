// Everyone who had a hand in the change, people and bots alike.

import type { Login } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import { involvementOf } from "./independence.ts";

/**
 * Whoever opened, wrote, pushed or ordered any part of the change.
 * @param isWanted narrows the search. Telling a clean "Update branch" from work costs requests.
 */
export function contributorsOf(context: EvalContext, isWanted = (_login: Login): boolean => true): Login[] {
  const { facts, pushLog, delegations } = context;
  const { author, commits, events } = facts.pull;
  const certain = [author, ...delegations.all.map(({ requester }) => requester)];
  const possible = [
    ...commits.flatMap((commit) => [commit.author, commit.committer, ...commit.coAuthors]),
    ...[...pushLog.pushes, ...events.filter(({ kind }) => kind === "force_pushed")].map(({ by }) => by),
  ];
  return [...new Set([...certain, ...possible])]
    .filter((login) => login !== null)
    .filter(
      (login) => isWanted(login) && (certain.includes(login) || involvementOf(context, login).contributions.length > 0),
    );
}
