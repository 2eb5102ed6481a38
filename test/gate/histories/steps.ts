// What people and bots do in a history.

import { bob, claude, dependabot, machine, reader, swarm, unknownBot } from "../world/people.ts";
import type { PullRequest } from "../world/pull-request.ts";
import { HOUR } from "../world/world.ts";
import { CODEOWNERS, CONFIG, DESCRIPTIONS, HOLD, LABELS, type Repository, TITLES } from "./repository.ts";

const randomOf = (pr: PullRequest) => (pr.world as Repository).random;

/** Sets a label, takes one off, or both. `who` picks the person each time. */
export function changeLabel(pr: PullRequest, who) {
  const random = randomOf(pr);
  const earlier = pr.happened.flatMap(({ label }) => (label in LABELS ? [label] : []));
  const label = random.noted(earlier.length > 0 && !random.oneIn(3) ? earlier : [...Object.keys(LABELS), HOLD, HOLD]);
  if (!pr.labels.has(label)) {
    pr.label(who(), label);
    if (random.oneIn(2)) return;
  }
  pr.unlabel(who(), label);
}

export function changeTitle(pr: PullRequest, who) {
  const random = randomOf(pr);
  do pr.rename(who(), random.noted(Object.keys(TITLES).filter((title) => title !== pr.title)));
  while (random.oneIn(3));
}

export function changeDescription(pr: PullRequest, who) {
  const random = randomOf(pr);
  do pr.describe(who(), random.noted(Object.keys(DESCRIPTIONS).filter((text) => text !== pr.descriptions.at(-1).text)));
  while (random.oneIn(2));
}

/** GitHub then shows who saved that version, but not its text. `said` keeps the text for the oracle. */
export function deleteDescription(pr: PullRequest) {
  const earlier = [...pr.descriptions.keys()].slice(0, -1).filter((index) => pr.descriptions[index].text !== null);
  if (earlier.length === 0) return false;
  const version = pr.descriptions[randomOf(pr).noted(earlier)];
  return Object.assign(version, { said: version.text, text: null });
}

/** The ways to open a pull request in this repository, and the steps that can follow. */
export function actionsIn(world: Repository) {
  const { random, people } = world;
  const person = (among = people) => random.noted(among);
  const anyone = () => person(random.oneIn(8) ? [reader, machine, unknownBot] : people);
  const edit = () => world.randomEdit();

  function delegateToAgent(thread) {
    const by = person([...people, reader]);
    random.pick([
      () => thread.startAgent(by, claude),
      () => thread.assign(by, claude),
      () => thread.label(by, "claude"),
      () => thread.comment(by, `@claude please do number ${thread.world.step}`),
    ])();
    if (random.oneIn(6)) thread.world.wait(random.pick([5, 7]) * HOUR);
    return random.oneIn(2) ? [by] : [];
  }

  /** The swarm's commits name their run. */
  const ofRun = () => ({ body: `Written by the implementer of Swarmgate run r${world.step}.` });

  function orderFix(pr) {
    const by = person([...people, reader]);
    return pr.label(by, "swarm:fix").unlabel(swarm, "swarm:fix").push(swarm, edit(), ofRun());
  }

  function mention(pr) {
    const [by, text] = [person(), `@claude please do number ${world.step}`];
    const place = random.noted(["review", "description", "title"]);
    if (place === "review") pr.reviewComment(by, text);
    else if (place === "title") pr.rename(by, text);
    else pr.describe(by, text);
    const version = place === "description" ? pr.descriptions.at(-1) : undefined;
    pr.happened.push({ kind: "mentioned", by, at: world.now, step: world.step, body: text, version });
    return pr;
  }

  /** Another pull request, whose commits somebody is about to take. */
  function source() {
    const opening = random.noted(["the swarm opens", "the swarm opens", "an agent opens", "a person opens"]);
    const branch = opening === "the swarm opens" ? {} : { branch: `other-${world.step}` };
    const other = openings[opening]({ ...branch, edit: edit() });
    if (random.oneIn(3)) orderFix(other);
    return random.oneIn(2) ? other.close() : other;
  }

  const taking = () => random.noted(["merge", "cherry-pick", "squash"]);

  const openings = {
    "a person opens with another's commits": (how) => {
      const from = source();
      return world.open(person(), { ...how, from, how: taking() });
    },
    "a branch is used again": (how) => {
      const earlier = world.open(person([...people, dependabot, dependabot]), { ...how, edit: edit() });
      earlier.push(person(), edit(), random.oneIn(2) ? { author: null, committer: null } : {});
      const end = random.noted(["merge", "squash", "squash", "close"]);
      if (end === "close") earlier.close();
      else earlier.merge(person(), { squash: end === "squash" });
      return world.open(person([...people, dependabot]), { ...how, ...(random.oneIn(2) && { resetBy: person() }) });
    },
    "a person opens": (how) => world.open(person(), how),
    "a person opens what another pushed": (how) => world.open(person(), { ...how, pushedBy: person() }),
    "a person opens on another's new branch": (how) => world.open(person(), { ...how, createdBy: person() }),
    "a person opens a change to the settings": (how) =>
      world.open(person(), { ...how, edit: world.settingsEdit(random.noted([CONFIG, CODEOWNERS])) }),
    "a bot opens": (how) => world.open(person([dependabot, dependabot, unknownBot, machine]), how),
    "the swarm opens": (how) => {
      const issue = world.issue().comment(person(), "It would be nice.");
      const requester = person([...people, reader]);
      issue.label(requester, "swarm");
      if (random.oneIn(4)) issue.unlabel(person(), "swarm").label(person(), "swarm");
      if (requester !== reader && random.oneIn(2)) {
        issue.comment(swarm, "Here is the plan.");
        if (random.oneIn(2)) issue.comment(person(), "Do it differently.");
        issue.label(person(), "swarm:continue").unlabel(swarm, "swarm:continue");
      }
      return world.openBySwarm(issue, { ...how, ...ofRun(), coAuthors: random.oneIn(2) ? [requester] : [] });
    },
    "an agent opens": (how) => {
      const issue = world.issue();
      const coAuthors = delegateToAgent(issue);
      if (random.oneIn(8)) issue.comment(reader, "Spam").deleteLastComment(person());
      return world.openByAgent(claude, issue, { ...how, coAuthors });
    },
  };

  const isBehind = (pr) => pr.diff.mergeBase !== pr.baseTip;
  const others = (pr, among) => {
    const reviewers = among.filter((login) => login !== pr.author);
    return reviewers.length > 0 ? reviewers : [reader];
  };
  const editor = (pr) => () => (random.oneIn(2) && pr.author ? person([pr.author]) : person());
  const ensureBehind = (pr) => isBehind(pr) || pr.world.land(person(), pr.base, edit());

  /** By name: how often it is tried, and what it does. It returns false where GitHub would not allow it. */
  const steps: Record<string, [number, (pr: PullRequest) => unknown]> = {
    approve: [8, (pr) => pr.approve(person(others(pr, people)))],
    "somebody else approves": [
      1,
      (pr) => {
        const hasApproved = (login) => pr.reviews.some(({ by, saw }) => by === login && saw.head === pr.head);
        const waiting = others(pr, people).filter((login) => !hasApproved(login));
        return waiting.length > 0 && pr.approve(person(waiting));
      },
    ],
    "approve without the right": [2, (pr) => pr.approve(person(others(pr, [reader, machine, unknownBot, null])))],
    "approve from a stale page": [
      3,
      (pr) => {
        const left = random.pick(pr.moves.filter(({ step }) => step > pr.opened.step))?.from.head;
        const page = pr.moves.findLast(({ from }) => from.head === left)?.from;
        return left !== undefined && left !== pr.head && pr.approve(person(others(pr, people)), page);
      },
    ],
    "request changes": [2, (pr) => pr.requestChanges(person(others(pr, [...people, reader, machine])))],
    "request changes to a migration": [
      8,
      (pr) => {
        // The diff then asks for `full` alone, so only a request for changes still involves a lower recipe's approvers.
        const { pair = people, full } = world.settings.approvers;
        const objectors = others(pr, people).filter((login) =>
          pair.some((name) => (world.teams[name] ?? [name]).includes(login)),
        );
        if (!full || objectors.length === 0) return false;
        return pr.push(person(), world.randomEdit(["db/migrations/0001_start.sql"])).requestChanges(person(objectors));
      },
    ],
    dismiss: [2, (pr) => pr.reviews.length > 0 && pr.dismiss(person(pr.reviews.map(({ by }) => by)))],
    "GitHub moves a review": [
      8,
      (pr) => {
        // A stale review that was also moved looks exactly like a fresh one that was, so no gate could tell them apart.
        const movable = [...new Map(pr.reviews.map((r) => [r.by, r])).values()].filter(
          ({ stale, commit }) => !stale && commit !== pr.head,
        );
        return movable.length > 0 && pr.moveReview(person(movable.map(({ by }) => by)));
      },
    ],
    vouch: [3, (pr) => pr.vouch(person([pr.author, pr.author, pr.author, bob]))],
    push: [3, (pr) => pr.push(person(), edit())],
    "push under a forged email": [
      2,
      (pr) =>
        pr.push(person(), edit(), {
          author: person([...people, dependabot, null]),
          committer: null,
        }),
    ],
    "push with a co-author": [1, (pr) => pr.push(person(), edit(), { coAuthors: [person()] })],
    "apply a suggestion": [2, (pr) => pr.applySuggestion(person(), person(), edit())],
    amend: [1, (pr) => pr.commits.length > 0 && pr.amend(person(), edit())],
    "revert to approved content": [
      3,
      (pr) => pr.reviews.length > 0 && pr.revertTo(person(), random.pick(pr.reviews).saw),
    ],
    "reset to an earlier head": [
      1,
      (pr) => {
        const { how, to } = random.pick(pr.moves);
        return how !== "create" && to.head !== pr.head && pr.resetTo(person(), to.head);
      },
    ],
    "update the branch": [4, (pr) => [ensureBehind(pr), pr.updateBranch(person([...people, unknownBot]))]],
    "merge the base with an edit": [1, (pr) => [ensureBehind(pr), pr.updateBranch(person(), edit())]],
    rebase: [4, (pr) => [ensureBehind(pr), pr.rebase(person())]],
    restack: [3, (pr) => [ensureBehind(pr), pr.restack(person())]],
    "the parent is amended": [
      2,
      (pr) =>
        pr.base === "parent" &&
        pr.world.git.at(pr.baseTip).parents.length > 0 &&
        pr.world.rewrite(person(), "parent", edit()),
    ],
    "the base moves": [2, (pr) => pr.world.land(person(), random.pick(["main", "parent"]), edit())],
    "the base is rewound": [
      1,
      (pr) => {
        const [parent] = pr.world.git.at(pr.baseTip).parents;
        return parent !== undefined && pr.world.move(person(), pr.base, parent);
      },
    ],
    "the parent merges": [
      9,
      (pr) => {
        if (pr.base !== "parent") return false;
        pr.world.merge(person(), "parent", { squash: random.oneIn(2) });
        return pr.retarget(person(), "main");
      },
    ],
    retarget: [2, (pr) => pr.retarget(person(), pr.base === "main" ? "parent" : "main")],
    "set or remove a label": [8, (pr) => changeLabel(pr, anyone)],
    "change the title": [4, (pr) => changeTitle(pr, editor(pr))],
    "change the description": [4, (pr) => changeDescription(pr, editor(pr))],
    "delete a version of the description": [2, (pr) => deleteDescription(pr)],
    "somebody loses write access": [1, () => world.writers.size > 2 && world.loseAccess(person())],
    "order a fix": [2, orderFix],
    "take another's commits": [2, (pr) => pr.take(person(), source(), taking())],
    "order an agent by a mention": [2, (pr) => mention(pr).push(claude, edit())],
    "mention an agent that does nothing": [2, mention],
    "restack, and then retarget": [
      5,
      (pr) => {
        if (pr.base !== "parent") return false;
        world.merge(person(), "parent", { squash: true });
        pr.restack(person(), "main").retarget(person(), "main");
        // The push was meant for the new base, though the page showed it against the old one for a moment.
        return Object.assign(pr.moves.at(-1), { to: pr.diff, beforeRetarget: true });
      },
    ],
    "order a review": [1, (pr) => pr.label(person(), "swarm:review").unlabel(swarm, "swarm:review")],
    "order an agent": [2, (pr) => pr.push(claude, edit(), { coAuthors: delegateToAgent(pr) })],
    "order an agent, and delete the order": [
      1,
      (pr) =>
        pr.comment(person(), `@claude please do number ${world.step}`).push(claude, edit()).deleteLastComment(person()),
    ],
    "delete a comment": [1, (pr) => pr.comment(reader, "Spam").deleteLastComment(person())],
    "delete the last comment": [
      16,
      (pr) => pr.events.some(({ kind }) => kind === "commented") && pr.deleteLastComment(person()),
    ],
    "a bot pushes": [2, (pr) => pr.push(person([dependabot, unknownBot, machine, swarm, claude]), edit())],
    "toggle draft": [1, (pr) => Object.assign(pr, { draft: !pr.draft })],
  };

  return { openings, steps };
}
