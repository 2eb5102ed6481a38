import type { Recipe, Role } from "../../plan/roster/recipe.ts";
import { isChecking, producerRoles } from "../../plan/roster/roles.ts";
import { type ResolvedRole, resolveRoles } from "../../plan/routing/resolve-roles.ts";
import type { RunState, Story } from "../state.ts";
import { declaredKind } from "./work-kind.ts";

/** A role that takes part in this run, with the persona that the signals chose for it. */
export interface ActiveRole
  extends Omit<ResolvedRole, "why">,
    Pick<Role, "duty" | "budget" | "parallel" | "consumes" | "produces"> {}

/** One role's part of a run, or of one story. It may take several turns. */
export interface Stage {
  readonly key: string;
  readonly agent: ActiveRole;
  readonly story?: Story;
}

/** Who does these duties when the recipe has no role for them. */
const DEFAULT_ROLES = {
  test: { role: "tester", persona: "tdd-guide" },
  fix: { role: "fixer", persona: "build-error-resolver" },
  build: { role: "implementer", persona: "implementer" },
} as const;

type Facts = Pick<RunState, "signals" | "stories" | "done" | "purpose" | "waves" | "kind" | "declaredKinds">;

function activeRoles(recipe: Recipe, { signals }: Pick<Facts, "signals">): ActiveRole[] {
  const roles = resolveRoles(recipe, signals);
  return recipe.roles.flatMap(({ name, duty, budget, parallel, consumes, produces }) =>
    roles
      .filter((resolved) => resolved.role === name)
      .map((resolved) => ({ ...resolved, duty, budget, parallel, consumes, produces })),
  );
}

/** The first role of a duty that the waves call on. */
export function roleFor(duty: keyof typeof DEFAULT_ROLES, recipe: Recipe, facts: Pick<Facts, "signals">): ActiveRole {
  const agents = activeRoles(recipe, facts);
  const builder = agents.find((agent) => agent.duty === "build");
  return (
    agents.find((agent) => agent.duty === duty) ?? {
      ...DEFAULT_ROLES[duty],
      duty,
      policy: "writer",
      model_profile: builder?.model_profile ?? "coding",
      parallel: builder?.parallel ?? false,
      budget: {},
      // Whoever stands in for the builder, or tests its work, needs the same documents.
      consumes: builder?.consumes ?? [],
      produces: [],
    }
  );
}

/**
 * The stages to take next: several if they only read, else one; none when the work is done. `when` is judged anew each
 * time, so a role joins as soon as the real diff calls for it.
 */
export function nextStages(recipe: Recipe, facts: Facts): Stage[] {
  const builder = roleFor("build", recipe, facts).role;
  const open = activeRoles(recipe, facts)
    .filter((agent) => isWanted(agent, recipe, facts))
    .flatMap((agent): Stage[] => {
      const role = recipe.roles.find(({ name }) => name === agent.role);
      // The builder takes all stories at once, since waves keep their files apart.
      const byStory = role?.for_each === "story" && facts.stories.length > 0 && agent.role !== builder;
      return byStory
        ? facts.stories.map((story) => ({ key: `${agent.role}/${story.id}`, agent, story }))
        : [{ key: agent.role, agent }];
    })
    .filter(({ key }) => !facts.done.includes(key));

  const isPending = (role: Role): boolean => open.some(({ agent }) => agent.role === role.name) || waits(role);
  const pending = new Set<Role>();
  const waits = (role: Role): boolean => producerRoles(role, recipe.roles).some((producer) => pending.has(producer));
  for (const role of recipe.roles) if (isPending(role)) pending.add(role);
  const ready = open.filter(({ agent }) => !recipe.roles.some((role) => role.name === agent.role && waits(role)));

  // Whatever a recipe says of their order, there is nothing to check before something is built.
  const [first] = ready.toSorted((a, b) => Number(isChecking(a.agent.duty)) - Number(isChecking(b.agent.duty)));
  if (!first || !isPreparing(first.agent)) return first ? [first] : [];
  return ready.filter(
    ({ agent, story }) =>
      isPreparing(agent) && (agent.parallel || !story || ready.find((stage) => stage.agent === agent)?.story === story),
  );
}

/** The checker that would have the last word on a change. */
export function lastChecker(recipe: Recipe, facts: Pick<Facts, "signals">): ActiveRole | undefined {
  return activeRoles(recipe, facts).findLast(({ duty }) => isChecking(duty));
}

export function waitsForPlanner(recipe: Recipe, { signals, done }: Facts): boolean {
  return activeRoles(recipe, { signals }).some(
    ({ duty, role }) => duty === "plan" && !done.some((key) => roleOfStage(key) === role),
  );
}

/** The roles whose work a plan's checker has read, with every role that built on theirs. They must all go again. */
export function rolesToRedo(recipe: Recipe, checker: string): string[] {
  const own = recipe.roles.find(({ name }) => name === checker);
  const redo = new Set(own ? producerRoles(own, recipe.roles) : []);
  // Producers come before their consumers, so one pass finds them all.
  for (const role of recipe.roles) if (producerRoles(role, recipe.roles).some((one) => redo.has(one))) redo.add(role);
  return [...redo].map(({ name }) => name).filter((name) => name !== checker);
}

export function roleOfStage(key: string): string {
  return key.split("/")[0] ?? key;
}

/** Whether a role only reads and writes a plan or a document. */
export function isPreparing({ duty, policy }: ActiveRole): boolean {
  return duty === "plan" || (duty === "document" && policy === "read-only");
}

function isWanted(agent: ActiveRole, recipe: Recipe, facts: Facts): boolean {
  const { purpose, waves, kind } = facts;
  if (agent.duty === "test" || agent.duty === "fix") return false;
  if (purpose === "review") return isChecking(agent.duty);
  const skipFor: readonly string[] = recipe.roles.find(({ name }) => name === agent.role)?.skip_for ?? [];
  // `skip_for` applies only to a declared kind, not to an inferred one.
  if (purpose === "build" && kind !== undefined && kind === declaredKind(facts) && skipFor.includes(kind)) return false;
  // After a promotion, the higher recipe's planner comes too late.
  const order = recipe.roles.map(({ name }) => name);
  const precedesBuilding = recipe.roles.slice(order.indexOf(agent.role)).some(({ duty }) => duty === "build");
  return !(isPreparing(agent) && precedesBuilding && (purpose === "fix" || waves.length > 0));
}
