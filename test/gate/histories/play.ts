import {
  alice,
  bob,
  carol,
  claude,
  dave,
  dependabot,
  erin,
  machine,
  reader,
  swarm,
  unknownBot,
} from "../world/people.ts";
import type { PullRequest } from "../world/pull-request.ts";
import { HOUR, World } from "../world/world.ts";

/** Three lines to edit, far enough apart that git merges edits to different ones. */
const FILE = "top\n1\n2\n3\nmiddle\n4\n5\n6\nbottom\n";
const FILES = { "a.txt": FILE, "b.txt": FILE, "c.txt": FILE };
const WRITERS = [alice, bob, carol, dave, erin];

/** Seeded choices, which are logged so that a failing history can be read. */
class Random {
  readonly log: string[] = [];
  #state: number;
  #edits = 0;

  constructor(seed: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1);
  }

  below(limit) {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * limit);
  }

  oneIn(n) {
    return this.below(n) === 0;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  person(among = WRITERS) {
    const login = this.pick(among);
    this.log.push(`${this.log.pop()} ${login}`);
    return login;
  }

  anyone() {
    return this.person(this.oneIn(8) ? [reader, machine, unknownBot] : WRITERS);
  }

  edit() {
    const [line, text] = [this.pick([0, 4, 8]), `edit ${++this.#edits}`];
    return { [this.pick(Object.keys(FILES))]: (old) => old.split("\n").with(line, text).join("\n") };
  }
}

function delegateToAgent(thread, random: Random) {
  const by = random.person([...WRITERS, reader]);
  random.pick([
    () => thread.startAgent(by, claude),
    () => thread.assign(by, claude),
    () => thread.label(by, "claude"),
    () => thread.comment(by, `@claude please do number ${thread.world.step}`),
  ])();
  if (random.oneIn(6)) thread.world.wait(random.pick([5, 7]) * HOUR);
  return random.oneIn(2) ? [by] : [];
}

const OPENINGS = {
  "a person opens": (world, random, how) => world.open(random.person(), how),
  "a person opens what another pushed": (world, random, how) =>
    world.open(random.person(), { ...how, pushedBy: random.person() }),
  "a person opens on another's new branch": (world, random, how) =>
    world.open(random.person(), { ...how, createdBy: random.person() }),
  "a bot opens": (world, random, how) => world.open(random.person([dependabot, dependabot, unknownBot, machine]), how),
  "the swarm opens": (world, random, how) => {
    const issue = world.issue().comment(random.person(), "It would be nice.");
    const requester = random.person([...WRITERS, reader]);
    issue.label(requester, "swarm");
    if (random.oneIn(4)) issue.unlabel(random.person(), "swarm").label(random.person(), "swarm");
    if (requester !== reader && random.oneIn(2)) {
      issue.comment(swarm, "Here is the plan.");
      if (random.oneIn(2)) issue.comment(random.person(), "Do it differently.");
      issue.label(random.person(), "swarm:continue").unlabel(swarm, "swarm:continue");
    }
    return world.openBySwarm(issue, { ...how, coAuthors: random.oneIn(2) ? [requester] : [] });
  },
  "an agent opens": (world, random, how) => {
    const issue = world.issue();
    const coAuthors = delegateToAgent(issue, random);
    if (random.oneIn(8)) issue.comment(reader, "Spam").deleteLastComment(random.person());
    return world.openByAgent(claude, issue, { ...how, coAuthors });
  },
};

const isBehind = (pr) => pr.diff.mergeBase !== pr.baseTip;
const others = (pr, among) => among.filter((login) => login !== pr.author);
const ensureBehind = (pr, random) => isBehind(pr) || pr.world.land(random.pick(WRITERS), pr.base, random.edit());

/** By name: how often it is tried, and what it does. It returns false where GitHub would not allow it. */
const STEPS: Record<string, [number, (pr: PullRequest, random: Random) => unknown]> = {
  approve: [14, (pr, random) => pr.approve(random.person(others(pr, WRITERS)))],
  "approve without the right": [
    2,
    (pr, random) => pr.approve(random.person(others(pr, [reader, machine, unknownBot, null]))),
  ],
  "approve from a stale page": [
    3,
    (pr, random) => {
      const left = random.pick(pr.moves.filter(({ step }) => step > pr.opened.step))?.from.head;
      const page = pr.moves.findLast(({ from }) => from.head === left)?.from;
      return left !== undefined && left !== pr.head && pr.approve(random.person(others(pr, WRITERS)), page);
    },
  ],
  "request changes": [2, (pr, random) => pr.requestChanges(random.person(others(pr, [...WRITERS, reader, machine])))],
  dismiss: [2, (pr, random) => pr.reviews.length > 0 && pr.dismiss(random.person(pr.reviews.map(({ by }) => by)))],
  "GitHub moves a review": [
    4,
    (pr, random) => {
      // A stale review that was also moved looks exactly like a fresh one that was, so no gate could tell them apart.
      const movable = [...new Map(pr.reviews.map((r) => [r.by, r])).values()].filter(
        ({ stale, commit }) => !stale && commit !== pr.head,
      );
      return movable.length > 0 && pr.moveReview(random.person(movable.map(({ by }) => by)));
    },
  ],
  vouch: [3, (pr, random) => pr.vouch(random.person([pr.author, pr.author, pr.author, bob]))],
  push: [3, (pr, random) => pr.push(random.person(), random.edit())],
  "push under a forged email": [
    2,
    (pr, random) =>
      pr.push(random.person(), random.edit(), {
        author: random.person([...WRITERS, dependabot, null]),
        committer: null,
      }),
  ],
  "push with a co-author": [
    1,
    (pr, random) => pr.push(random.person(), random.edit(), { coAuthors: [random.person()] }),
  ],
  "apply a suggestion": [2, (pr, random) => pr.applySuggestion(random.person(), random.person(), random.edit())],
  amend: [1, (pr, random) => pr.commits.length > 0 && pr.amend(random.person(), random.edit())],
  "revert to approved content": [
    3,
    (pr, random) => pr.reviews.length > 0 && pr.revertTo(random.person(), random.pick(pr.reviews).saw),
  ],
  "reset to an earlier head": [
    1,
    (pr, random) => {
      const { how, to } = random.pick(pr.moves);
      return how !== "create" && to.head !== pr.head && pr.resetTo(random.person(), to.head);
    },
  ],
  "update the branch": [
    4,
    (pr, random) => [ensureBehind(pr, random), pr.updateBranch(random.person([...WRITERS, unknownBot]))],
  ],
  "merge the base with an edit": [
    1,
    (pr, random) => [ensureBehind(pr, random), pr.updateBranch(random.person(), random.edit())],
  ],
  rebase: [4, (pr, random) => [ensureBehind(pr, random), pr.rebase(random.person())]],
  restack: [3, (pr, random) => [ensureBehind(pr, random), pr.restack(random.person())]],
  "the parent is amended": [
    2,
    (pr, random) =>
      pr.base === "parent" &&
      pr.world.git.at(pr.baseTip).parents.length > 0 &&
      pr.world.rewrite(random.person(), "parent", random.edit()),
  ],
  "the base moves": [2, (pr, random) => pr.world.land(random.person(), random.pick(["main", "parent"]), random.edit())],
  "the base is rewound": [
    1,
    (pr, random) => {
      const [parent] = pr.world.git.at(pr.baseTip).parents;
      return parent !== undefined && pr.world.move(random.person(), pr.base, parent);
    },
  ],
  "the parent merges": [
    3,
    (pr, random) => {
      if (pr.base !== "parent") return false;
      pr.world.merge(random.person(), "parent", { squash: random.oneIn(2) });
      return pr.retarget(random.person(), "main");
    },
  ],
  retarget: [2, (pr, random) => pr.retarget(random.person(), pr.base === "main" ? "parent" : "main")],
  "set or remove a label": [
    5,
    (pr, random) => {
      const label = random.pick(["security", "security", "api"]);
      if (!pr.labels.has(label)) pr.label(random.anyone(), label);
      return random.oneIn(2) && pr.unlabel(random.anyone(), label);
    },
  ],
  "order a fix": [
    2,
    (pr, random) =>
      pr
        .label(random.person([...WRITERS, reader]), "swarm:fix")
        .unlabel(swarm, "swarm:fix")
        .push(swarm, random.edit()),
  ],
  "order a review": [1, (pr, random) => pr.label(random.person(), "swarm:review").unlabel(swarm, "swarm:review")],
  "order an agent": [2, (pr, random) => pr.push(claude, random.edit(), { coAuthors: delegateToAgent(pr, random) })],
  "delete a comment": [1, (pr, random) => pr.comment(reader, "Spam").deleteLastComment(random.person())],
  "delete the last comment": [
    3,
    (pr, random) => pr.events.some(({ kind }) => kind === "commented") && pr.deleteLastComment(random.person()),
  ],
  "a bot pushes": [
    2,
    (pr, random) => pr.push(random.person([dependabot, unknownBot, machine, swarm, claude]), random.edit()),
  ],
  "toggle draft": [1, (pr) => Object.assign(pr, { draft: !pr.draft })],
};

export const STEP_NAMES = [...Object.keys(OPENINGS), ...Object.keys(STEPS)];
const WEIGHTED = Object.entries(STEPS).flatMap(([name, [weight]]) => Array(weight).fill(name));

function randomGate(random: Random) {
  const approvers = () => random.pick([[], [bob, carol, dave], ["acme/core"], [alice, "acme/core"]]);
  return {
    approvals: random.pick([1, 1, 1, { full: 2 }, { full: 2 }, { team: 2, full: 1 }, 2]),
    approvers: random.pick([[], [], [], approvers(), { pair: approvers(), full: approvers() }]),
    requester_may_approve: random.oneIn(3) ? [alice, bob, carol] : [],
    mutual_review: random.oneIn(4),
  };
}

/** Plays one random history, and calls `onStep` after every step. */
export function play(
  seed: number,
  onStep: (pr: PullRequest, step: string, complete: boolean, steps: string[]) => void,
) {
  const random = new Random(seed);
  const gate = randomGate(random);
  const world = new World(gate, FILES);
  world.teams["acme/core"] = [bob, carol, erin, reader];
  world.pageSize = random.pick([3, 100]);
  const [sameSecondSteps, hidesFacts] = [random.oneIn(5), random.oneIn(5)];
  if (sameSecondSteps) world.secondsPerStep = () => random.below(2);
  if (hidesFacts) {
    const [headLog, baseLog, firstReport, trees] = [2, 3, 4, 5].map((n) => random.oneIn(n));
    Object.assign(world.hidden, { headLog, baseLog, firstReport, trees, commits: random.oneIn(3) ? 1 : 0 });
  }
  random.log.push(JSON.stringify({ seed, gate, sameSecondSteps, hidden: hidesFacts && world.hidden }));
  world.land(random.pick(WRITERS), "parent", random.edit());

  const opening = random.pick(["a person opens", "a person opens", ...Object.keys(OPENINGS)]);
  const base = random.pick(["main", "main", "parent"]);
  random.log.push(`on ${base}, ${opening}`);
  const pr = OPENINGS[opening](world, random, { base, edit: random.edit() });
  onStep(pr, opening, !sameSecondSteps && !hidesFacts, random.log);

  const names = Array.from({ length: 1 + random.below(10) }, () => random.pick(WEIGHTED));
  // Most histories would end unapproved otherwise, and show nothing of who may approve.
  for (const name of [...names, ...Array(random.below(3)).fill("approve")]) {
    random.log.push(name);
    const before = world.step;
    if (STEPS[name][1](pr, random) === false && world.step === before) random.log.pop();
    else onStep(pr, name, !sameSecondSteps && !hidesFacts, random.log);
  }
}
