import type { Circle } from "./approvers.ts";
import { type Case, involvementOf } from "./involvement.ts";
import type { Shortfall } from "./shortfall.ts";
import type { Support } from "./support.ts";
import { named } from "./wording.ts";

/** What would bring the missing approvals, and what a team that has nobody left can do. */
export function waysOut(context: Case, support: Support, shortfall: Shortfall, circles: readonly Circle[]): string[] {
  const { facts, gate, orders } = context;
  const wanted = shortfall.silent.length > 0 ? shortfall.silent : circles;
  const who = gate.mutual_review ? "" : ", if they did not write, push or order this change";
  const ways = wanted.map((circle) => `An approval from ${circle.description}${who}.`);

  if (shortfall.makers.length > 0) {
    const makers = shortfall.makers.map((maker) => maker.login);
    const vouch =
      facts.pull.author === null || makers.includes(facts.pull.author)
        ? ""
        : " The author can vouch for it by setting the label `swarm:vouch` anew.";
    ways.push(`The work of ${named(makers)} needs the word of someone else.${vouch}`);
  }

  const refused = support.approvals.flatMap(({ by, counted }) => (by === null || counted ? [] : [by]));
  const requesters = new Set(orders.all.map((order) => order.by));
  const involved = [...new Set(refused)].filter((login) => involvementOf(context, login).parts.length > 0);
  if (involved.some((login) => requesters.has(login))) {
    ways.push("If you maintain this repository alone: `gate.requester_may_approve` lets you approve what you ordered.");
  }
  if (involved.length > 0 && !gate.mutual_review) {
    ways.push(
      "If everyone on the team contributed: with `gate.mutual_review`, each approves the others' work, and the author sets the label `swarm:vouch`.",
    );
  }
  ways.push("In an emergency, someone on the ruleset's bypass list can merge. Swarmgate then says so in a comment.");
  return ways;
}
