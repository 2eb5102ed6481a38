// A property that needs no oracle: the author and the requesters cannot turn the check green with labels or text.

import { verdictOn } from "../world/helpers.ts";
import type { PullRequest } from "../world/pull-request.ts";
import { HOLD, LABELS, type Repository } from "./repository.ts";
import { changeDescription, changeLabel, changeTitle, deleteDescription } from "./steps.ts";

const ORDERS = ["swarm", "swarm:fix", "swarm:continue", "swarm:review", "claude"];

const EDITS = {
  "changes a label": (pr, by) => changeLabel(pr, () => by),
  "takes off every label": (pr, by) => [...pr.labels].map((label) => pr.unlabel(by, label)),
  "sets and removes every earlier label": (pr, by) =>
    Object.keys(LABELS)
      .filter((name) => !pr.labels.has(name) && pr.happened.some(({ label }) => label === name))
      .map((label) => pr.label(by, label).unlabel(by, label)),
  "sets a label that orders work": (pr, by) => pr.label(by, pr.world.random.noted(ORDERS)),
  "changes the title": (pr, by) => changeTitle(pr, () => by),
  "changes the description": (pr, by) => changeDescription(pr, () => by),
  "links an issue of their own": (pr, by) =>
    pr.describe(by, `Closes #${pr.world.issue().label(by, "swarm").label(by, "claude").number}`),
  "deletes a version of the description": deleteDescription,
};

export const EDIT_NAMES = Object.keys(EDITS);

/** Lets `insiders` edit a pull request that is not green. Returns whether one of their edits turned it green. */
export function editsTurnGreen(pr: PullRequest, insiders: string[], count: (name: string) => void): boolean {
  const { random } = pr.world as Repository;
  // They may take off their own blocking label, so a pull request that one of them holds shows nothing.
  const holds = pr.happened.filter(({ kind, label }) => kind === "labeled" && label === HOLD);
  if (holds.some(({ by }) => insiders.includes(by)) && verdictOn(pr).title.startsWith("Held back")) return false;

  for (let edits = 0; edits < 3; edits++) {
    const [by, name] = [random.pick(insiders), random.pick(EDIT_NAMES)];
    random.log.push(`${by} ${name}`);
    if (EDITS[name](pr, by) === false) continue;
    count(`${by === pr.author ? "the author" : "a requester"} ${name}`);
    if (verdictOn(pr).state === "success") return true;
  }
  return false;
}
