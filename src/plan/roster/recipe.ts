import type { RunConfig } from "../../config/schema.ts";
import type { SignalId } from "../../config/signal-ids.ts";
import type { FileText } from "../../text/files.ts";
import { suggestion } from "../../text/suggestion.ts";
import { parseYaml } from "../../text/yaml.ts";
import { findPersona, type Personas, personaKey, suggestPersona } from "./find-persona.ts";
import { type RecipeFile, recipeSchema } from "./recipe-schema.ts";
import { type Duty, dutyOf, isChecking, orderRoles, type Policy } from "./roles.ts";

const DEFAULT_TOKENS_PER_ROLE = 3_000_000;
const DEFAULT_USD_PER_ROLE = 6;
const DEFAULT_SECONDS = 7200;

/** Applies if any of the signals is raised, or always if the list is empty. */
export interface Conditional {
  readonly when: readonly SignalId[];
}

/** A place in a recipe, which a persona fills. Personas are named by their canonical ids. */
export interface Role extends Conditional {
  readonly name: string;
  readonly persona: string;
  readonly policy: Policy;
  readonly duty: Duty;
  readonly model_profile: string;
  readonly consumes: readonly string[];
  readonly produces: readonly string[];
  readonly variants: readonly (Conditional & { readonly persona: string; readonly checklist?: string })[];
  readonly backed_by: readonly (Conditional & { readonly persona: string })[];
  /** The kinds of task that do not need this role. */
  readonly skip_for: readonly string[];
  readonly for_each?: "story";
  readonly parallel: boolean;
  /** This role's own limits, within the recipe's. */
  readonly budget: RunConfig["budget"];
}

export interface Recipe {
  readonly name: string;
  /** Producers before their consumers. */
  readonly roles: readonly Role[];
  readonly max_concurrency: number;
  readonly max_role_round_trips: number;
  readonly budget: Required<Omit<RunConfig["budget"], "monthly_cost_usd">>;
  readonly require_plan_approval: boolean;
}

/** @throws InputError if the recipe is malformed or breaks an invariant. */
export function parseRecipe(file: string, content: FileText, resources: RecipeResources): Recipe {
  const schema = recipeSchema.superRefine(({ spec }, context) => {
    if (context.issues.length > 0) return;
    for (const { path, message } of findViolations(spec, resources)) {
      context.addIssue({ code: "custom", path: ["spec", ...path], message });
    }
  });
  const { metadata, spec } = parseYaml(file, content, schema);
  const roles = orderRoles(buildRoles(spec, resources.personas)).ordered;
  return {
    name: metadata.name,
    roles,
    max_concurrency: spec.execution.max_concurrency,
    max_role_round_trips: spec.execution.max_role_round_trips,
    budget: {
      max_total_tokens: spec.budget.max_total_tokens ?? roles.length * DEFAULT_TOKENS_PER_ROLE,
      max_cost_usd: spec.budget.max_cost_usd ?? roles.length * DEFAULT_USD_PER_ROLE,
      max_wall_seconds: spec.budget.max_wall_seconds ?? DEFAULT_SECONDS,
    },
    require_plan_approval: spec.gates.require_plan_approval ?? metadata.name !== "pair",
  };
}

function buildRoles(spec: RecipeFile["spec"], personas: Personas): Role[] {
  const idOf = (name: string): string => findPersona(personas, name)?.id ?? name;
  const budgets = new Map(Object.entries(spec.budget.per_role));
  return Object.entries(spec.roles).map(
    ([name, { worktree: _worktree, skills: _skills, receive_mode: _receiveMode, ...role }]) => {
      const { max_tokens, ...budget } = budgets.get(name) ?? {};
      return {
        ...role,
        name,
        persona: idOf(role.persona),
        duty: dutyOf(role),
        variants: role.variants.map((variant) => ({ ...variant, persona: idOf(variant.persona ?? role.persona) })),
        backed_by: role.backed_by.map((backer) => ({ ...backer, persona: idOf(backer.persona) })),
        budget: { ...budget, max_total_tokens: budget.max_total_tokens ?? max_tokens },
      };
    },
  );
}

/** The personas and checklists that a recipe may name. */
export interface RecipeResources {
  readonly personas: Personas;
  /** Checklist texts by name, such as `DATABASE`. */
  readonly checklists: ReadonlyMap<string, string>;
}

type Spec = RecipeFile["spec"];
type Path = (string | number)[];

interface Violation {
  readonly path: Path;
  readonly message: string;
}

/** Checks the rules that the schema cannot express. Each violation has its path below `spec`. */
function findViolations(spec: Spec, resources: RecipeResources): Violation[] {
  return [unknownPersonas, unknownChecklists, selfChecks, cycles, budgetsForUnknownRoles].flatMap((rule) =>
    rule(spec, resources),
  );
}

/** Every place where a role names a persona. */
function personaReferences({ roles }: Spec): { role: Spec["roles"][string]; persona: string; path: Path }[] {
  return Object.entries(roles).flatMap(([name, role]) => [
    { role, persona: role.persona, path: ["roles", name, "persona"] },
    ...(["variants", "backed_by"] as const).flatMap((field) =>
      role[field].flatMap(({ persona }, index) =>
        persona === undefined ? [] : [{ role, persona, path: ["roles", name, field, index, "persona"] }],
      ),
    ),
  ]);
}

function unknownPersonas(spec: Spec, { personas }: RecipeResources): Violation[] {
  return personaReferences(spec)
    .filter(({ persona }) => !findPersona(personas, persona))
    .map(({ persona, path }) => {
      const key = personaKey(persona).slice(0, 60);
      const guess = suggestPersona(personas, key);
      const use = guess ? `\`${guess.id}\`` : "another";
      return { path, message: `No persona is called \`${key}\`. Use ${use}, or add it to .github/agents/.` };
    });
}

function unknownChecklists({ roles }: Spec, { checklists }: RecipeResources): Violation[] {
  const message = `There is no such checklist. Use ${[...checklists.keys()].join(" or ")}.`;
  return Object.entries(roles).flatMap(([name, { variants }]) =>
    variants.flatMap(({ checklist }, index) =>
      checklist === undefined || checklists.has(checklist)
        ? []
        : [{ path: ["roles", name, "variants", index, "checklist"], message }],
    ),
  );
}

function selfChecks(spec: Spec, { personas }: RecipeResources): Violation[] {
  const references = personaReferences(spec).map(({ role, persona, path }) => ({
    path,
    duty: dutyOf(role),
    id: findPersona(personas, persona)?.id,
  }));
  const builders = new Set(references.filter(({ duty }) => duty === "build").map(({ id }) => id));
  return references
    .filter(({ duty, id }) => id !== undefined && isChecking(duty) && builders.has(id))
    .map(({ path, id }) => ({
      path,
      message: `\`${id}\` also implements, and no agent checks its own work. Give this role another persona.`,
    }));
}

function cycles({ roles }: Spec): Violation[] {
  const { stuck } = orderRoles(Object.entries(roles).map(([name, role]) => ({ name, ...role })));
  const names = stuck.map(({ name }) => `\`${name}\``).join(", ");
  return stuck.slice(0, 1).map(({ name }) => ({
    path: ["roles", name, "consumes"],
    message: `${names} can never start, as roles wait for each other. Remove an entry from \`consumes\`; findings go back without one.`,
  }));
}

function budgetsForUnknownRoles({ roles, budget }: Spec): Violation[] {
  const names = Object.keys(roles);
  return Object.keys(budget.per_role)
    .filter((name) => !names.includes(name))
    .map((name) => ({
      path: ["budget", "per_role", name],
      message: `The recipe has no such role. ${suggestion(name, names)}`,
    }));
}
