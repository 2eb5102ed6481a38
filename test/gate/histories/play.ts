import type { PullRequest } from "../world/pull-request.ts";
import { Random } from "./random.ts";
import { Repository } from "./repository.ts";
import { actionsIn } from "./steps.ts";

const ACTIONS = actionsIn(new Repository(new Random(0)));
export const STEP_NAMES = [...Object.keys(ACTIONS.openings), ...Object.keys(ACTIONS.steps)];
const WEIGHTED = Object.entries(ACTIONS.steps).flatMap(([name, [weight]]) => Array(weight).fill(name));

export interface State {
  pr: PullRequest;
  /** The step that led here. */
  step: string;
  /** GitHub hides nothing, and no two steps fall in one second. */
  complete: boolean;
  log: string[];
}

/** Plays one random history, and pauses after every step. */
export function* play(seed: number): Generator<State> {
  const random = new Random(seed);
  const world = new Repository(random);
  const { openings, steps } = actionsIn(world);
  const { log } = random;
  world.pageSize = random.pick([3, 100]);
  const [sameSecondSteps, hidesFacts] = [random.oneIn(5), random.oneIn(5)];
  const complete = !sameSecondSteps && !hidesFacts;
  if (sameSecondSteps) world.secondsPerStep = () => random.below(2);
  if (hidesFacts) {
    const [headLog, baseLog, firstReport, trees] = [2, 3, 4, 5].map((n) => random.oneIn(n));
    Object.assign(world.hidden, { headLog, baseLog, firstReport, trees, commits: random.oneIn(3) ? 1 : 0 });
  }
  const { settings, owners, people, hidden } = world;
  log.push(JSON.stringify({ seed, settings, owners, people, sameSecondSteps, hidden: hidesFacts && hidden }));
  log.push("the parent starts");
  world.land(random.noted(people), "parent", world.randomEdit());

  const opening = random.pick(["a person opens", "a person opens", ...Object.keys(openings)]);
  const base = random.pick(["main", "main", "parent"]);
  log.push(`on ${base}, ${opening}`);
  const pr = openings[opening]({ base, edit: world.randomEdit() });
  yield { pr, step: opening, complete, log };

  const some = (most) => Array.from({ length: random.below(most + 1) }, () => random.pick(WEIGHTED));
  // Most histories would stay unapproved otherwise, and show nothing of who may approve or of what ends an approval.
  const approvals = (most) => Array(random.below(most + 1)).fill("somebody else approves");
  for (const step of [...some(6), "somebody else approves", ...approvals(3), ...some(3), ...approvals(1)]) {
    log.push(step);
    const before = world.step;
    if (steps[step][1](pr) === false && world.step === before) log.pop();
    else yield { pr, step, complete, log };
  }
}

/** Plays a history again, as far as its state number `index`, so that something else can be tried from there. */
export function replay(seed: number, index: number): State {
  const states = play(seed);
  for (let skipped = 0; skipped < index; skipped++) states.next();
  return states.next().value;
}
