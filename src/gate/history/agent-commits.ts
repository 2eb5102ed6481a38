// Where an agent's commit came from, if somebody else brought it here: merged, cherry-picked, rebased or squashed.
// Commit data only says where to look. Who ordered the work is then read from the events at that place.

import { isPerson } from "../../config/accounts.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { Login } from "../../primitives.ts";
import type { BranchPush, Commit, Facts, PushedCommit } from "../facts.ts";
import type { HeadPush, PushLog } from "./push-log.ts";

/** Each push that is searched costs a request. Past these limits, a commit's origin is unknown. */
const MAX_PUSHES_EACH_WAY = 8;
const MAX_SEARCHED_PUSHES = 30;

export type AgentPush = BranchPush & HeadPush & { readonly by: Login };

/** The runs that a commit's message names. A squash may name several. */
export function runsOf({ message }: PushedCommit): string[] {
  return [...new Set(message.match(/(?<=\sof\s{1,9}Swarmgate\s{1,9}run\s{1,9})[\w-]+/g))];
}

/** The agent that wrote a commit, going by its data. Null for a person's commit, and for a bot's plain merge. */
export function agentOf({ self }: Facts, gate: GateConfig, commit: Commit): Login | null {
  if (runsOf(commit).length > 0) return self;
  return commit.parents.length > 1 || isPerson(commit.author, gate) ? null : commit.author;
}

/**
 * Makes a search for the pushes with which an agent first brought a commit, or the commits that it was made from, to any
 * branch. It gives one push for each run that the commit names, and undefined for a push that it cannot find.
 */
export function originSearch(
  facts: Facts,
  gate: GateConfig,
  pushLog: PushLog,
): (commit: Commit) => (AgentPush | undefined)[] {
  const { pull, lookup, self } = facts;
  const searched = new Set<string>();
  const listed = new Set<Login>([self]);

  const commitsOf = ({ before, after }: AgentPush): readonly PushedCommit[] => {
    if (searched.size < MAX_SEARCHED_PUSHES) searched.add(after);
    return searched.has(after) ? lookup.commitsBetween(before ?? pull.baseTip, after) : [];
  };

  const candidatesFor = ({ author, authoredAt }: Commit): AgentPush[] => {
    // The swarm's commits name the Actions bot as their author, whichever account pushes them.
    const agents: Login[] = author === null || isPerson(author, gate) ? [self] : [self, author];
    for (const agent of agents) if (listed.size < MAX_PUSHES_EACH_WAY) listed.add(agent);
    const own = pushLog.pushes.map((push) => ({ ...push, branch: pull.branch }));
    const pushes = [...agents.filter((agent) => listed.has(agent)).flatMap((agent) => lookup.pushesBy(agent)), ...own]
      .flatMap(({ by, after, ...push }) =>
        by !== null && after !== null && agents.includes(by) ? [{ ...push, by, after }] : [],
      )
      .toSorted((a, b) => a.at - b.at)
      .filter((push, index, all) => all.findIndex(({ after }) => after === push.after) === index);
    // A commit is pushed soon after it is written. A squash is dated later than the pushes that it was made from.
    return [
      ...pushes.filter(({ at }) => at >= authoredAt).slice(0, MAX_PUSHES_EACH_WAY),
      ...pushes
        .filter(({ at }) => at < authoredAt)
        .slice(-MAX_PUSHES_EACH_WAY)
        .reverse(),
    ];
  };

  return (commit) => {
    const candidates = candidatesFor(commit);
    const pushOf = (matches: (original: PushedCommit) => boolean): AgentPush | undefined =>
      candidates.find((push) => commitsOf(push).some(matches));
    const original = pushOf((other) => isCopy(commit, other));
    const runs = runsOf(commit);
    // A reworded commit has only its date left.
    if (runs.length === 0) return [original ?? pushOf(({ authoredAt }) => authoredAt === commit.authoredAt)];
    if (original && runs.length === 1) return [original];
    return runs.map((run) => pushOf((other) => runsOf(other).includes(run)));
  };
}

function isCopy(commit: Commit, original: PushedCommit): boolean {
  const subjectOf = ({ message }: PushedCommit): string | undefined => message.split("\n", 1)[0];
  return (
    commit.oid === original.oid ||
    commit.message.includes(`cherry picked from commit ${original.oid}`) ||
    (commit.authoredAt === original.authoredAt && subjectOf(commit) === subjectOf(original))
  );
}
