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

/** Seeded choices, which it writes down so that a failing history can be read. */
class Dice {
  readonly told: string[] = [];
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
    this.told.push(`${this.told.pop()} ${login}`);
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

function orderAgent(thread, d: Dice) {
  const by = d.person([...WRITERS, reader]);
  d.pick([
    () => thread.startAgent(by, claude),
    () => thread.assign(by, claude),
    () => thread.label(by, "claude"),
    () => thread.comment(by, `@claude please do number ${thread.world.step}`),
  ])();
  if (d.oneIn(6)) thread.world.wait(d.pick([5, 7]) * HOUR);
  return d.oneIn(2) ? [by] : [];
}

const OPENINGS = {
  "a person opens": (world, d, how) => world.open(d.person(), how),
  "a person opens what another pushed": (world, d, how) => world.open(d.person(), { ...how, pushedBy: d.person() }),
  "a person opens on another's new branch": (world, d, how) => world.open(d.person(), { ...how, cutBy: d.person() }),
  "a bot opens": (world, d, how) => world.open(d.person([dependabot, dependabot, unknownBot, machine]), how),
  "the swarm opens": (world, d, how) => {
    const issue = world.issue().comment(d.person(), "It would be nice.");
    const requester = d.person([...WRITERS, reader]);
    issue.label(requester, "swarm");
    if (d.oneIn(4)) issue.unlabel(d.person(), "swarm").label(d.person(), "swarm");
    if (requester !== reader && d.oneIn(2)) {
      issue.comment(swarm, "Here is the plan.");
      if (d.oneIn(2)) issue.comment(d.person(), "Do it differently.");
      issue.label(d.person(), "swarm:continue").unlabel(swarm, "swarm:continue");
    }
    return world.openBySwarm(issue, { ...how, coAuthors: d.oneIn(2) ? [requester] : [] });
  },
  "an agent opens": (world, d, how) => {
    const issue = world.issue();
    const coAuthors = orderAgent(issue, d);
    if (d.oneIn(8)) issue.comment(reader, "Spam").deleteLastComment(d.person());
    return world.openByAgent(claude, issue, { ...how, coAuthors });
  },
};

const isBehind = (pr) => pr.view.mergeBase !== pr.baseTip;
const others = (pr, among) => among.filter((login) => login !== pr.author);
const catchUp = (pr, d) => isBehind(pr) || pr.world.land(d.pick(WRITERS), pr.base, d.edit());

/** By name: how often it is tried, and what it does. It returns false where GitHub would not allow it. */
const STEPS: Record<string, [number, (pr: PullRequest, d: Dice) => unknown]> = {
  approve: [14, (pr, d) => pr.approve(d.person(others(pr, WRITERS)))],
  "approve without the right": [2, (pr, d) => pr.approve(d.person(others(pr, [reader, machine, unknownBot, null])))],
  "approve from a stale page": [
    3,
    (pr, d) => {
      const left = d.pick(pr.deeds.filter(({ step }) => step > pr.opened.step))?.from.head;
      const page = pr.deeds.findLast(({ from }) => from.head === left)?.from;
      return left !== undefined && left !== pr.head && pr.approve(d.person(others(pr, WRITERS)), page);
    },
  ],
  "request changes": [2, (pr, d) => pr.requestChanges(d.person(others(pr, [...WRITERS, reader, machine])))],
  dismiss: [2, (pr, d) => pr.reviews.length > 0 && pr.dismiss(d.person(pr.reviews.map(({ by }) => by)))],
  "GitHub moves a review": [
    4,
    (pr, d) => {
      // A stale review that was also moved looks exactly like a fresh one that was, so no gate could tell them apart.
      const movable = [...new Map(pr.reviews.map((r) => [r.by, r])).values()].filter(
        ({ stale, commit }) => !stale && commit !== pr.head,
      );
      return movable.length > 0 && pr.moveReview(d.person(movable.map(({ by }) => by)));
    },
  ],
  vouch: [3, (pr, d) => pr.vouch(d.person([pr.author, pr.author, pr.author, bob]))],
  push: [3, (pr, d) => pr.push(d.person(), d.edit())],
  "push under a forged email": [
    2,
    (pr, d) => pr.push(d.person(), d.edit(), { author: d.person([...WRITERS, dependabot, null]), committer: null }),
  ],
  "push with a co-author": [1, (pr, d) => pr.push(d.person(), d.edit(), { coAuthors: [d.person()] })],
  "apply a suggestion": [2, (pr, d) => pr.applySuggestion(d.person(), d.person(), d.edit())],
  amend: [1, (pr, d) => pr.commits.length > 0 && pr.amend(d.person(), d.edit())],
  "revert to approved content": [
    3,
    (pr, d) => pr.reviews.length > 0 && pr.revertTo(d.person(), d.pick(pr.reviews).saw),
  ],
  "reset to an earlier head": [
    1,
    (pr, d) => {
      const { how, to } = d.pick(pr.deeds);
      return how !== "cut" && to.head !== pr.head && pr.resetTo(d.person(), to.head);
    },
  ],
  "update the branch": [4, (pr, d) => [catchUp(pr, d), pr.updateBranch(d.person([...WRITERS, unknownBot]))]],
  "merge the base with an edit": [1, (pr, d) => [catchUp(pr, d), pr.updateBranch(d.person(), d.edit())]],
  rebase: [4, (pr, d) => [catchUp(pr, d), pr.rebase(d.person())]],
  restack: [3, (pr, d) => [catchUp(pr, d), pr.restack(d.person())]],
  "the parent is amended": [
    2,
    (pr, d) =>
      pr.base === "parent" &&
      pr.world.git.at(pr.baseTip).parents.length > 0 &&
      pr.world.rewrite(d.person(), "parent", d.edit()),
  ],
  "the base moves": [2, (pr, d) => pr.world.land(d.person(), d.pick(["main", "parent"]), d.edit())],
  "the base is rewound": [
    1,
    (pr, d) => {
      const [parent] = pr.world.git.at(pr.baseTip).parents;
      return parent !== undefined && pr.world.move(d.person(), pr.base, parent);
    },
  ],
  "the parent merges": [
    3,
    (pr, d) => {
      if (pr.base !== "parent") return false;
      pr.world.merge(d.person(), "parent", { squash: d.oneIn(2) });
      return pr.retarget(d.person(), "main");
    },
  ],
  retarget: [2, (pr, d) => pr.retarget(d.person(), pr.base === "main" ? "parent" : "main")],
  "set or remove a label": [
    5,
    (pr, d) => {
      const label = d.pick(["security", "security", "api"]);
      if (!pr.labels.has(label)) pr.label(d.anyone(), label);
      return d.oneIn(2) && pr.unlabel(d.anyone(), label);
    },
  ],
  "order a fix": [
    2,
    (pr, d) =>
      pr
        .label(d.person([...WRITERS, reader]), "swarm:fix")
        .unlabel(swarm, "swarm:fix")
        .push(swarm, d.edit()),
  ],
  "order a review": [1, (pr, d) => pr.label(d.person(), "swarm:review").unlabel(swarm, "swarm:review")],
  "order an agent": [2, (pr, d) => pr.push(claude, d.edit(), { coAuthors: orderAgent(pr, d) })],
  "delete a comment": [1, (pr, d) => pr.comment(reader, "Spam").deleteLastComment(d.person())],
  "delete the last comment": [
    3,
    (pr, d) => pr.events.some(({ kind }) => kind === "commented") && pr.deleteLastComment(d.person()),
  ],
  "a bot pushes": [2, (pr, d) => pr.push(d.person([dependabot, unknownBot, machine, swarm, claude]), d.edit())],
  "toggle draft": [1, (pr) => Object.assign(pr, { draft: !pr.draft })],
};

export const STEP_NAMES = [...Object.keys(OPENINGS), ...Object.keys(STEPS)];
const WEIGHTED = Object.entries(STEPS).flatMap(([name, [weight]]) => Array(weight).fill(name));

function randomGate(d: Dice) {
  const approvers = () => d.pick([[], [bob, carol, dave], ["acme/core"], [alice, "acme/core"]]);
  return {
    approvals: d.pick([1, 1, 1, { full: 2 }, { full: 2 }, { team: 2, full: 1 }, 2]),
    approvers: d.pick([[], [], [], approvers(), { pair: approvers(), full: approvers() }]),
    requester_may_approve: d.oneIn(3) ? [alice, bob, carol] : [],
    mutual_review: d.oneIn(4),
  };
}

/** Plays one random history, and calls `look` after every step. */
export function play(seed: number, look: (pr: PullRequest, step: string, complete: boolean, story: string[]) => void) {
  const d = new Dice(seed);
  const gate = randomGate(d);
  const world = new World(gate, FILES);
  world.teams["acme/core"] = [bob, carol, erin, reader];
  world.pageSize = d.pick([3, 100]);
  const [hurried, secretive] = [d.oneIn(5), d.oneIn(5)];
  if (hurried) world.pace = () => d.below(2);
  if (secretive) {
    const [headLog, baseLog, firstReport, trees] = [2, 3, 4, 5].map((n) => d.oneIn(n));
    Object.assign(world.hidden, { headLog, baseLog, firstReport, trees, commits: d.oneIn(3) ? 1 : 0 });
  }
  d.told.push(JSON.stringify({ seed, gate, hurried, hidden: secretive && world.hidden }));
  world.land(d.pick(WRITERS), "parent", d.edit());

  const opening = d.pick(["a person opens", "a person opens", ...Object.keys(OPENINGS)]);
  const base = d.pick(["main", "main", "parent"]);
  d.told.push(`on ${base}, ${opening}`);
  const pr = OPENINGS[opening](world, d, { base, edit: d.edit() });
  look(pr, opening, !hurried && !secretive, d.told);

  const names = Array.from({ length: 1 + d.below(10) }, () => d.pick(WEIGHTED));
  // Most histories would end unapproved otherwise, and show nothing of who may approve.
  for (const name of [...names, ...Array(d.below(3)).fill("approve")]) {
    d.told.push(name);
    const before = world.step;
    if (STEPS[name][1](pr, d) === false && world.step === before) d.told.pop();
    else look(pr, name, !hurried && !secretive, d.told);
  }
}
