import * as z from "zod";
import { budgetSchema } from "../../config/schema.ts";
import { SIGNAL_IDS } from "../../config/signal-ids.ts";
import { flag, list, numeric, text, word } from "../../text/yaml-fields.ts";
import { DUTIES, POLICIES } from "./roles.ts";

const MAX_ROLES = 50;
const MAX_ARTIFACTS = 50;

/** `swarm:<name>` starts a recipe, and these labels already mean something else. */
const COMMAND_LABELS = ["continue", "review", "fix", "vouch"];

/** Settings of agent-toolkit's own runtime, accepted so that its recipes load. */
const ignored = z.unknown().optional();

const lowerCase = text.transform((name) => name.toLowerCase());
const when = list(word(SIGNAL_IDS)).default([]);
const artifacts = list(lowerCase)
  .refine((names) => names.length <= MAX_ARTIFACTS, `List at most ${MAX_ARTIFACTS}.`)
  .default([]);

/** A checklist's name, such as `DATABASE`. Its file name, `DATABASE_CHECKLIST.md`, is accepted too. */
const checklist = text.transform((name) => name.toUpperCase().replace(/_CHECKLIST(\.MD)?$/, ""));

const role = z.strictObject({
  persona: text,
  policy: word(POLICIES),
  model_profile: lowerCase.default("coding"),
  receive_mode: word(["task", "batch"]).optional(),
  consumes: artifacts,
  produces: artifacts,
  duty: word(DUTIES).optional(),
  when,
  variants: list(z.strictObject({ when, persona: text.optional(), checklist: checklist.optional() })).default([]),
  backed_by: list(z.strictObject({ when, persona: text })).default([]),
  skip_for: list(word(["tests", "refactor", "chore"])).default([]),
  for_each: word(["story"]).optional(),
  parallel: flag.default(false),
  worktree: ignored,
  skills: ignored,
});

const execution = z.strictObject({
  max_concurrency: numeric(z.int().min(1)).default(5),
  max_role_round_trips: numeric(z.int().min(0)).default(2),
  lazy_start: ignored,
  resumable: ignored,
});

const roleBudget = budgetSchema.extend({ max_tokens: budgetSchema.shape.max_total_tokens });

const gates = z.strictObject({
  require_plan_approval: flag.optional(),
  require_final_approval: flag.refine((on) => on, "A human always approves the result. Set it to true.").optional(),
  allow_direct_base_merge: flag.refine((on) => !on, "Swarmgate never merges. Set it to false.").optional(),
  allow_push: ignored,
});

/** The `SwarmRecipe` format of agent-toolkit, with Swarmgate's optional role fields. */
export const recipeSchema = z.strictObject({
  apiVersion: word(["agent-toolkit.dev/v1alpha1"]),
  kind: word(["SwarmRecipe"], { swarmrecipe: "SwarmRecipe" }),
  metadata: z.object({
    name: lowerCase
      .refine((name) => /^[a-z0-9][\w-]{0,39}$/.test(name), "Use up to 40 letters, digits and hyphens.")
      .refine((name) => !COMMAND_LABELS.includes(name), "That `swarm:` label is a command. Choose another name."),
    description: text.optional(),
  }),
  spec: z.strictObject({
    roles: z
      .record(z.string(), role)
      .refine((roles) => Object.keys(roles).length > 0, "Add at least one role.")
      .refine((roles) => Object.keys(roles).length <= MAX_ROLES, `Keep to ${MAX_ROLES} roles.`),
    execution: execution.prefault({}),
    budget: budgetSchema.extend({ per_role: z.record(z.string(), roleBudget).default({}) }).prefault({}),
    gates: gates.prefault({}),
    ui: ignored,
    transport: ignored,
    workspace: ignored,
  }),
});

export type RecipeFile = z.output<typeof recipeSchema>;
