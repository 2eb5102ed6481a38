import { ownershipOf } from "../../../src/config/codeowners.ts";
import { CONFIG_PATHS, configOrDefaults, parseConfig } from "../../../src/config/config.ts";
import type { Facts, Lookup } from "../../../src/gate/facts.ts";
import { reapply } from "../../../src/gate/reapply.ts";
import { scanChange } from "../../../src/plan/risk/assess.ts";
import { catchInputError } from "../../../src/text/input-error.ts";
import { blobId, readBlob } from "./blobs.ts";
import type { GitCommit } from "./git.ts";
import { swarm } from "./people.ts";
import type { PullRequest } from "./pull-request.ts";

/** The facts that GitHub would report about a pull request. They leave out what only the simulation knows. */
export function factsOf(pr: PullRequest): Facts {
  const { git, hidden, config } = pr.world;
  const paths = git.changedPaths(pr.baseTip, pr.head);
  return {
    config,
    organisationGate: pr.world.organisationGate,
    self: swarm,
    paths,
    pathsHidden: hidden.paths,
    lookup: createLookup(pr, paths),
    pull: {
      number: pr.number,
      title: pr.title,
      description: pr.descriptions.at(-1).text,
      draft: pr.draft,
      author: pr.author,
      openedAt: pr.opened.at,
      branch: pr.branch,
      head: pr.head,
      base: pr.base,
      baseTip: pr.baseTip,
      labels: [...pr.labels],
      reviews: pr.reviews.map(({ by, state, at, commit }) => ({ by, state, at, commit })),
      events: pr.events.filter(({ kind }) =>
        ["labeled", "unlabeled", "retargeted", "force_pushed", "renamed"].includes(kind),
      ),
      commits: pr.commits.slice(hidden.commits).map(commitFacts),
      commitsHidden: hidden.commits > 0,
      issues: closedIssues(pr),
    },
  };
}

function commitFacts({ files, origin, history, body = "", ...commit }: GitCommit) {
  return { ...commit, message: `${commit.headline}\n\n${body}` };
}

/** GitHub goes by the current description alone. */
function closedIssues(pr: PullRequest) {
  return [...(pr.descriptions.at(-1).text ?? "").matchAll(/Closes #(\d+)/g)].map((match) => Number(match[1]));
}

function otherPull(pr: PullRequest) {
  const { number, author, branch, opened, closed } = pr;
  const [head, closedAt, mergeCommit] = [closed?.head ?? pr.head, closed?.at ?? null, closed?.mergeCommit ?? null];
  return { number, author, branch, head, openedAt: opened.at, closedAt, mergeCommit, issues: closedIssues(pr) };
}

const memories = new WeakMap();

/** The random histories ask the same things again and again. An answer is kept as long as its `owner` is. */
function remembered(owner: object, question: unknown[], answer) {
  if (!memories.has(owner)) memories.set(owner, new Map());
  const answers = memories.get(owner);
  const key = JSON.stringify(question);
  if (!answers.has(key)) answers.set(key, answer());
  return answers.get(key);
}

function scan(paths: string[], truncated: boolean, config) {
  return remembered(scanChange, [paths, truncated, config.risk, config.personas], () => {
    const files = paths.map((path) => ({ path, status: "modified", additions: 1, deletions: 1, hunks: [] }) as const);
    return scanChange({ kind: "diff", title: "", body: "", labels: [], files, truncated }, config);
  });
}

function createLookup(pr: PullRequest, paths: string[]): Lookup {
  const { world } = pr;
  const { git, hidden, pageSize } = world;
  const scanned = scan(paths, hidden.paths, configOrDefaults(world.config));
  const log = (branch, page) => {
    const pushes = world.logs.get(branch)?.toReversed() ?? [];
    const end = (page + 1) * pageSize;
    if (page > 0 && end - pageSize >= pushes.length) throw new Error(`The log of ${branch} has no page ${page}.`);
    return { pushes: pushes.slice(end - pageSize, end), last: end >= pushes.length };
  };
  const tree = (commit) =>
    new Map(Object.entries(git.at(commit).files).map(([path, text]) => [path, { mode: "100644", oid: blobId(text) }]));

  return {
    canWrite: (login) => world.writers.has(login),
    isAdmin: (login) => world.admins.has(login),
    writers: () =>
      hidden.writers ? null : [...world.writers].map((login) => ({ login, admin: world.admins.has(login) })),
    descriptions: () => pr.descriptions,
    teamMembers: (team) => world.teams[team.toLowerCase()] ?? null,
    ownership: () =>
      world.codeowners === undefined ? null : ownershipOf(new Map([["CODEOWNERS", world.codeowners]]), paths),
    diffRisk: () => scanned.diffRisk,
    textRisk: (title, description) =>
      remembered(scanned, [title, description], () => scanned.textRisk(title, description)),
    proposedConfigProblems: () => {
      const files = Object.entries(git.at(pr.head).files).filter(([path]) => CONFIG_PATHS.includes(path));
      const proposed = remembered(parseConfig, files, () => catchInputError(() => parseConfig(new Map(files))));
      return proposed.ok ? [] : proposed.problems;
    },
    headLog: (page) => (hidden.headLog ? null : log(pr.branch, page)),
    baseLog: (branch, page) => (hidden.baseLog ? null : log(branch, page)),
    firstCheckPostedAt: () => {
      const arrived = pr.moves.find(({ to }) => to.head === pr.head);
      return hidden.firstReport || !arrived ? null : Math.max(arrived.at, pr.opened.at);
    },
    mergeBase: (base, head) => git.mergeBase(base, head),
    changedPaths: (base, head) => git.changedPaths(base, head),
    changedSince: (from, to) => {
      if (hidden.trees) return null;
      const commits = [from.mergeBase, from.head, to.mergeBase, to.head];
      return remembered(world, commits, () => {
        const [oldBase, oldHead, newBase, newHead] = commits.map(tree);
        return reapply({ oldBase, oldHead, newBase, newHead }, readBlob);
      });
    },
    suggestions: () => pr.suggestions,
    timeline: (number) => {
      const thread = world.threads.get(number);
      return !thread || thread.hidden
        ? null
        : thread.events.filter(({ kind }) => !["retargeted", "force_pushed"].includes(kind));
    },
    threadText: (number) => {
      const thread = world.threads.get(number);
      return !thread || thread.hidden ? null : { title: thread.title, descriptions: thread.descriptions };
    },
    reviewTexts: (number) => (world.threads.get(number) as PullRequest).reviewTexts,
    pullsFromBranch: (name) => world.pulls.filter(({ branch }) => branch === name).map(otherPull),
    pullsWithCommit: (oid) =>
      world.pulls
        .filter((other) => (other.closed ? other.closed.mergeCommit === oid : other.commits.some((c) => c.oid === oid)))
        .map(otherPull),
    pushesBy: (login) =>
      [...(hidden.headLog ? [] : world.logs)]
        .flatMap(([branch, pushes]) => pushes.filter(({ by }) => by === login).map((push) => ({ ...push, branch })))
        .toSorted((a, b) => b.at - a.at),
    commitsBetween: (base, head) => git.range(base, head).map(commitFacts),
  };
}
