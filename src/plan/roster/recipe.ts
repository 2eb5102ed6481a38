import type { RunConfig } from "../../config/schema.ts";
import type { FileText } from "../../text/files.ts";
import { parseYaml } from "../../text/yaml.ts";
import type { SignalId } from "../risk/signals/index.ts";
import { findPersona, type Personas } from "./find-persona.ts";
import { type Talent, violationsOf } from "./recipe-invariants.ts";
import { type RecipeFile, recipeSchema } from "./recipe-schema.ts";
import { type Duty, dutyOf, orderRoles, type Policy } from "./roles.ts";

const DEFAULT_TOKENS_PER_ROLE = 3_000_000;
const DEFAULT_USD_PER_ROLE = 6;
const DEFAULT_SECONDS = 7200;

/** Holds when any of the signals is raised, or always if there are none. */
export interface Conditional {
  readonly when: readonly SignalId[];
}

/** A seat in a run. Personas are named by their canonical ids. */
export interface Role extends Conditional {
  readonly name: string;
  readonly persona: string;
  readonly policy: Policy;
  readonly duty: Duty;
  readonly model_profile: string;
  readonly receive_mode: "task" | "batch";
  readonly consumes: readonly string[];
  readonly produces: readonly string[];
  readonly variants: readonly (Conditional & { readonly persona: string; readonly checklist?: string })[];
  readonly backed_by: readonly (Conditional & { readonly persona: string })[];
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
  readonly budget: Required<RunConfig["budget"]>;
  readonly require_plan_approval: boolean;
}

/** @throws InputError if the recipe is malformed or breaks an invariant. */
export function parseRecipe(file: string, content: FileText, talent: Talent): Recipe {
  const schema = recipeSchema.superRefine(({ spec }, context) => {
    if (context.issues.length > 0) return;
    for (const { path, message } of violationsOf(spec, talent)) {
      context.addIssue({ code: "custom", path: ["spec", ...path], message });
    }
  });
  const { metadata, spec } = parseYaml(file, content, schema);
  const roles = orderRoles(rolesOf(spec, talent.personas)).ordered;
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

function rolesOf(spec: RecipeFile["spec"], personas: Personas): Role[] {
  const idOf = (name: string): string => findPersona(personas, name)?.id ?? name;
  const budgets = new Map(Object.entries(spec.budget.per_role));
  return Object.entries(spec.roles).map(([name, { worktree: _worktree, skills: _skills, ...role }]) => {
    const { max_tokens, ...budget } = budgets.get(name) ?? {};
    return {
      ...role,
      name,
      persona: idOf(role.persona),
      duty: dutyOf(role),
      receive_mode: role.receive_mode ?? (role.policy === "integrator" ? "batch" : "task"),
      variants: role.variants.map((variant) => ({ ...variant, persona: idOf(variant.persona ?? role.persona) })),
      backed_by: role.backed_by.map((backer) => ({ ...backer, persona: idOf(backer.persona) })),
      budget: { ...budget, max_total_tokens: budget.max_total_tokens ?? max_tokens },
    };
  });
}
