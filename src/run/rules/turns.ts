import { resolveSeats, type Seat } from "../../casting/seats.ts";
import { isChecking } from "../../roster/duty.ts";
import type { Recipe, Role } from "../../roster/recipe.ts";
import { producersFor } from "../../roster/role-order.ts";
import type { RunState, Story } from "../state.ts";

/** A role with its persona settled. */
export interface Worker
  extends Omit<Seat, "why">,
    Pick<Role, "duty" | "budget" | "parallel" | "consumes" | "produces"> {}

/** A role's one go at the work, or at one story. */
export interface Turn {
  readonly key: string;
  readonly worker: Worker;
  readonly story?: Story;
}

/** Who does these duties where a recipe seats nobody for them. */
const STAND_INS = {
  test: { role: "tester", persona: "tdd-guide" },
  fix: { role: "fixer", persona: "build-error-resolver" },
  build: { role: "implementer", persona: "implementer" },
} as const;

type Facts = Pick<RunState, "signals" | "stories" | "done" | "purpose" | "waves">;

function seated(recipe: Recipe, { signals }: Pick<Facts, "signals">): Worker[] {
  const seats = resolveSeats(recipe, signals);
  return recipe.roles.flatMap(({ name, duty, budget, parallel, consumes, produces }) =>
    seats.filter((seat) => seat.role === name).map((seat) => ({ ...seat, duty, budget, parallel, consumes, produces })),
  );
}

/** The first role of a duty that the waves call on. */
export function workerFor(duty: keyof typeof STAND_INS, recipe: Recipe, facts: Pick<Facts, "signals">): Worker {
  const workers = seated(recipe, facts);
  const builder = workers.find((worker) => worker.duty === "build");
  return (
    workers.find((worker) => worker.duty === duty) ?? {
      ...STAND_INS[duty],
      duty,
      policy: "writer",
      model_profile: builder?.model_profile ?? "coding",
      parallel: builder?.parallel ?? false,
      budget: {},
      consumes: [],
      produces: [],
    }
  );
}

/**
 * The turns to take next: several if they only read, else one; none when the work is done. `when` is judged anew each
 * time, so a role is seated as soon as the real diff calls for it.
 */
export function nextTurns(recipe: Recipe, facts: Facts): Turn[] {
  const builder = workerFor("build", recipe, facts).role;
  const open = seated(recipe, facts)
    .filter((worker) => isWanted(worker, recipe, facts))
    .flatMap((worker): Turn[] => {
      const role = recipe.roles.find(({ name }) => name === worker.role);
      // The builder takes all stories at once, since waves keep their files apart.
      const byStory = role?.for_each === "story" && facts.stories.length > 0 && worker.role !== builder;
      return byStory
        ? facts.stories.map((story) => ({ key: `${worker.role}/${story.id}`, worker, story }))
        : [{ key: worker.role, worker }];
    })
    .filter(({ key }) => !facts.done.includes(key));

  const isPending = (role: Role): boolean => open.some(({ worker }) => worker.role === role.name) || waits(role);
  const pending = new Set<Role>();
  const waits = (role: Role): boolean => producersFor(role, recipe.roles).some((producer) => pending.has(producer));
  for (const role of recipe.roles) if (isPending(role)) pending.add(role);
  const ready = open.filter(({ worker }) => !recipe.roles.some((role) => role.name === worker.role && waits(role)));

  // Whatever a recipe says of their order, there is nothing to check before something is built.
  const [first] = ready.toSorted((a, b) => Number(isChecking(a.worker.duty)) - Number(isChecking(b.worker.duty)));
  if (!first || !isPreparing(first.worker)) return first ? [first] : [];
  return ready.filter(
    ({ worker, story }) =>
      isPreparing(worker) &&
      (worker.parallel || !story || ready.find((turn) => turn.worker === worker)?.story === story),
  );
}

function isPreparing({ duty, policy }: Worker): boolean {
  return duty === "plan" || (duty === "document" && policy === "read-only");
}

function isWanted(worker: Worker, recipe: Recipe, { purpose, waves }: Facts): boolean {
  if (worker.duty === "test" || worker.duty === "fix") return false;
  if (purpose === "review") return isChecking(worker.duty);
  // After a promotion, the higher recipe's planner comes too late.
  const order = recipe.roles.map(({ name }) => name);
  const precedesBuilding = recipe.roles.slice(order.indexOf(worker.role)).some(({ duty }) => duty === "build");
  return !(isPreparing(worker) && precedesBuilding && (purpose === "fix" || waves.length > 0));
}
