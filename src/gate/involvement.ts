import { isListed, isPerson } from "../config/accounts.ts";
import type { GateConfig } from "../config/schema.ts";
import type { Login } from "../primitives.ts";
import { isCleanPush } from "./clean-push.ts";
import type { Commit, Facts } from "./facts.ts";
import type { History } from "./history.ts";
import type { Orders } from "./orders.ts";
import { restackedBy } from "./restacked.ts";
import { short } from "./wording.ts";

/** A hand that someone had in the change. People with the same `work` did that piece together. */
interface Part {
  readonly work: string;
  readonly reason: string;
}

export interface Involvement {
  /** Empty for an independent person. */
  readonly parts: readonly Part[];
  /** They ordered the change, and `requester_may_approve` lets that pass. */
  readonly excused: boolean;
}

/** What the rules about one person need to know of the whole pull request. */
export interface Case {
  readonly facts: Facts;
  readonly gate: GateConfig;
  readonly history: History;
  readonly orders: Orders;
}

export function involvementOf({ facts, gate, history, orders }: Case, person: Login): Involvement {
  const { pull } = facts;
  const ordered = orders.all.filter((order) => order.by === person);
  const excused = ordered.length > 0 && isListed(person, gate.requester_may_approve);
  const pushes = history.pushes.filter((push) => push.by === person);
  const clean = pushes.filter((push) => isCleanPush(facts, history, push));
  const restacked = restackedBy(facts, history, clean);

  const roleIn = (commit: Commit): string | null => {
    if (commit.parents.length > 1 && clean.some((push) => push.after === commit.oid)) return null;
    if (commit.author === person) return "wrote";
    if (commit.committer === person && !restacked.has(commit.oid)) return "committed";
    if (!commit.coAuthors.includes(person)) return null;
    // Agents name their requester as a co-author.
    if (excused && commit.author !== null && !isPerson(commit.author, gate)) return null;
    return isSuggestion(facts, commit, person) ? null : "co-wrote";
  };

  const parts: Part[] = [];
  if (pull.author === person) parts.push({ work: "pull", reason: "opened this pull request" });
  for (const { how } of excused ? [] : ordered) {
    parts.push({ work: `order by ${person}`, reason: `ordered this change: ${how}` });
  }
  for (const commit of pull.commits) {
    const role = roleIn(commit);
    if (role) parts.push({ work: commit.oid, reason: `${role} commit ${short(commit.oid)}` });
  }
  for (const push of pushes.filter((candidate) => !clean.includes(candidate))) {
    parts.push({ work: `push by ${person}`, reason: `pushed ${short(push.after)}` });
  }
  // The timeline names force pushes that the log has lost.
  const logged = pushes.filter(({ forced, at }) => forced && at >= pull.openedAt);
  const shown = pull.events.filter(({ kind, by }) => kind === "force_pushed" && by === person);
  if (!history.complete && shown.length > logged.length) {
    parts.push({ work: `push by ${person}`, reason: "force-pushed to the branch" });
  }
  return { parts, excused };
}

/** A later rebase drops GitHub's signature from an applied suggestion, but keeps the headline that GitHub gave it. */
function isSuggestion({ lookup }: Facts, commit: Commit, person: Login): boolean {
  const { oid, parents, signedByGitHub, headline } = commit;
  const suggestions = lookup.suggestions();
  const theirs = suggestions.filter(
    ({ by, path }) =>
      by === person && (signedByGitHub || /^Apply suggestions? from /.test(headline) || headline === `Update ${path}`),
  );
  if (theirs.length === 0 || parents[0] === undefined) return false;
  // GitHub also signs squash merges. A batch may hold several people's suggestions.
  const changed = lookup.changedPaths(parents[0], oid) ?? [];
  return (
    theirs.some(({ path }) => changed.includes(path)) &&
    changed.every((file) => suggestions.some(({ path }) => path === file))
  );
}
