import type { Facts, Lookup } from "../../../src/gate/facts.ts";
import { judge } from "../../../src/gate/judge.ts";
import { factsOf } from "./facts.ts";
import { alice } from "./people.ts";
import type { OpenOptions, PullRequest } from "./pull-request.ts";
import { World } from "./world.ts";

/** Alice opens a pull request in a repository with these `gate` settings. */
export function opened(gate = {}, opening: OpenOptions = {}) {
  return new World(gate).open(alice, opening);
}

/** Alice opens a pull request on top of her branch `parent`. */
export function stacked(gate = {}, opening: OpenOptions = {}) {
  const world = new World(gate);
  world.land(alice, "parent");
  return world.open(alice, { base: "parent", ...opening });
}

/** `answers` overrides some of the lookups. It is given the real ones, so that it can fall back on them. */
export function verdictOn(pr: PullRequest, answers = (_: Lookup): Partial<Lookup> => ({})) {
  const facts: Facts = factsOf(pr);
  return judge({ ...facts, lookup: { ...facts.lookup, ...answers(facts.lookup) } });
}

/** Overrides one lookup to return null, as when GitHub does not tell, for the arguments that `isChosen` picks. */
const unanswered = (name) => (isChosen) => (lookup: Lookup) => ({
  [name]: (a, b) => (isChosen(a, b) ? null : lookup[name](a, b)),
});
export const noMergeBase = unanswered("mergeBase");
export const noChangedSince = unanswered("changedSince");

export function stateOf(pr: PullRequest, answers?) {
  return verdictOn(pr, answers).state;
}

/** Why a person's last approval does not count, or "counted". */
export function approvalStatus(pr: PullRequest, login, answers?) {
  const approval = verdictOn(pr, answers).approvals.findLast(({ by }) => by === login);
  return approval?.counted ? "counted" : approval?.reason;
}

/** Why one more approval is needed, if it is. */
export function extraApprovalNote(pr: PullRequest, answers?) {
  return verdictOn(pr, answers).notes.find((note) => note.startsWith("One more approval"));
}

/** The lookups that a verdict makes, each with its arguments. */
export function lookupsFor(pr: PullRequest) {
  const asked = new Set<string>();
  const recording =
    (name, answer) =>
    (...question) => {
      asked.add([name, ...question.map((part) => part.head ?? part)].join(" ").trim());
      return answer(...question);
    };
  const costsRequests = ([name]) => !["diffRisk", "textRisk"].includes(name);
  verdictOn(pr, (lookup) =>
    Object.fromEntries(
      Object.entries(lookup)
        .filter(costsRequests)
        .map(([name, f]) => [name, recording(name, f)]),
    ),
  );
  return [...asked].sort();
}
