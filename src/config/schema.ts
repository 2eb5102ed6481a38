import * as z from "zod";
import { flag, list, numeric, text, withShorthand, word } from "../text/yaml-fields.ts";
import { networkSchema } from "./network.ts";
import { SIGNAL_IDS, type SignalId } from "./signal-ids.ts";
import { SIZED_RECIPES, type SizedRecipe } from "./sized-recipes.ts";

// YAML reads `a, b` without brackets as one item, which would silently match nothing.
const item = text.refine((value) => !value.includes(", "), "This is one item with a comma in it. Write `[a, b]`.");
const names = list(item);
const globs = list(
  item.refine(
    (glob) => glob.length <= 1000 && !/\\[\w*]/.test(glob),
    "Write globs with forward slashes, in at most 1,000 characters.",
  ),
);
const login = text
  .refine((name) => !/^!|\*/.test(name), {
    error: "Accounts are matched by their whole name, without `!` or `*`. List each login or org/team that you mean.",
    abort: true,
  })
  .refine(
    (name) => /^@?[\w.-]+(\/[\w.-]+|\[bot\])?$/i.test(name),
    "This is not a GitHub login or org/team. Write several as `[a, b]`.",
  )
  .overwrite((name) => name.replace(/^@/, ""));

/** A value for each sized recipe. A single value stands for all three; a recipe left out takes the next lower one's. */
function perRecipe<T>(value: z.ZodType<T>, fallback: NoInfer<T>): z.ZodPrefault<z.ZodType<Record<SizedRecipe, T>>> {
  const isMapping = (input: unknown): input is Record<string, unknown> =>
    typeof input === "object" && !Array.isArray(input);
  const fill = (input: unknown): unknown => {
    if (!isMapping(input)) return { pair: input, team: input, full: input };
    const { pair = fallback, team = pair, full = team } = input;
    return { ...input, pair, team, full };
  };
  const schema: z.ZodType<Record<SizedRecipe, T>> = withShorthand(
    { kind: "bare-value", key: "pair", keysAreOptional: true },
    fill,
    z.strictObject({ pair: value, team: value, full: value }),
  );
  return schema.prefault({});
}

const OFF = { false: "off", no: "off", none: "off" } as const;
const signalSetting = word([...SIZED_RECIPES, "off"], OFF).optional();
const signalSettings = Object.fromEntries(SIGNAL_IDS.map((id) => [id, signalSetting])) as Record<
  SignalId,
  typeof signalSetting
>;

const risk = z.strictObject({
  signals: z
    .strictObject({ ...signalSettings, history: word(["off"], OFF).optional() })
    .prefault({})
    .describe("The recipe that a signal asks for, or `off`. `history` never asks for one."),
  ignore: globs.default([]).describe("Globs of files that carry no risk."),
  rules: list(z.strictObject({ paths: globs, recipe: word(["team", "full"]), reason: text.optional() }))
    .default([])
    .describe("Paths that ask for at least a certain recipe."),
});

export const personaRouterSchema = z.strictObject({
  enabled: word(["auto", "off"], { true: "auto", on: "auto", false: "off" })
    .default("auto")
    .describe("`off` keeps only explicit choices."),
  ambiguity: word(["ask", "best_match", "no_persona"]).default("ask").describe("When several personas fit equally."),
  no_match: word(["no_persona", "ask"]).default("no_persona").describe("When no persona fits."),
  mid_conversation: word(["task_change", "explicit_only"]).default("task_change").describe("What may move the route."),
  pin: text.optional().describe("The persona that leads unless a label names another."),
  forbid: names.default([]).describe("Personas that are never chosen."),
});

const trustedBot = withShorthand(
  { kind: "bare-value", key: "login" },
  (entry) => (typeof entry === "string" ? { login: entry } : entry),
  z.strictObject({ login, paths: globs.optional() }),
);

const approvals = numeric(z.int().min(1, "Use 1 or more; the gate always needs a human."));

// Each of these would make a rule that silently never applies.
const rulePatterns = globs
  .refine(
    (patterns) => patterns.length === 0 || patterns.some((pattern) => !pattern.startsWith("!")),
    'This matches nothing, since `!` only takes matches out again. Start the list with "**".',
  )
  .refine(
    (patterns) => !patterns.some((pattern) => /^\^|\$$/.test(pattern)),
    "This looks like a regular expression. Write a glob, such as `src/billing/**` or `release/*`.",
  );
const ruleBases = rulePatterns.refine(
  (patterns) => !patterns.some((pattern) => pattern.startsWith("origin/")),
  "Name the branch as GitHub does, without `origin/`.",
);
const exactLabels = names.refine(
  (labels) => !labels.some((label) => /^!\w|\*$/.test(label)),
  "Labels are matched by their whole name, without `*` or `!`. List each one.",
);
const ruleAuthors = list(login).refine(
  (authors) => !authors.some((name) => name.toLowerCase() === "codeowners"),
  "`codeowners` can only approve. Name logins or org/team.",
);

const gateRule = z.strictObject({
  name: text.describe("What the check calls this rule."),
  when: z
    .strictObject({
      paths: rulePatterns.default([]).describe("Globs of changed files."),
      signals: list(word(SIGNAL_IDS)).default([]),
      labels: exactLabels.default([]),
      authors: ruleAuthors.default([]).describe("Logins or org/team of whoever wrote, pushed or ordered any of it."),
      base: ruleBases.default([]).describe("Names or globs of the branch that it is to merge into."),
    })
    .prefault({})
    .describe("Every condition given must match, and any item of a list will do. Empty: every pull request."),
  approvals: approvals.default(1),
  approvers: list(login).default([]).describe("Logins, org/team or `codeowners`. Empty: those of `gate.approvers`."),
});

const gate = z.strictObject({
  approvals: perRecipe(approvals, 1).describe("Independent approvals needed, for all recipes or for each."),
  approvers: perRecipe(list(login), []).describe(
    "Logins, org/team or `codeowners`, for all recipes or for each. Empty: a lower recipe's, or else any writer.",
  ),
  machine_users: list(login).default([]).describe("Accounts of type User that are not people."),
  trusted_bots: list(trustedBot)
    .default([{ login: "dependabot[bot]" }, { login: "renovate[bot]" }])
    .describe("Bots that act on their own, such as Dependabot."),
  requester_may_approve: list(login).default([]).describe("People who may approve what they ordered."),
  mutual_review: flag.default(false).describe("Contributors may approve each other's work."),
  block_labels: exactLabels.default([]).describe("Labels that hold a pull request back."),
  rules: list(gateRule).default([]).describe("Further approvals. Every rule that matches must hold."),
});

export const budgetSchema = z.strictObject({
  max_total_tokens: numeric(z.int().positive()).optional(),
  max_cost_usd: numeric(z.number().positive()).optional(),
  max_wall_seconds: numeric(z.number().positive()).optional(),
});

/** Each is a key of `RUNNERS` in run/agents/runners/index.ts. After a change here, run `npm run schema`. */
const RUNNER_NAMES = ["claude", "codex", "gemini", "copilot", "opencode", "acp", "command"] as const;

export type RunnerName = (typeof RUNNER_NAMES)[number];

/** Runs the agents of every model profile for which `run.runner` names none. */
export const DEFAULT_RUNNER: RunnerName = "claude";

const run = z.strictObject({
  runner: withShorthand(
    { kind: "bare-value", key: "default" },
    (value) => (typeof value === "string" ? { default: value } : value),
    z.record(z.string(), word(RUNNER_NAMES)),
  )
    .default({})
    .describe("One runner, or one for each model profile and a `default`. Claude Code unless set."),
  command: list(text).default([]).describe("The program and its arguments, for `runner: command` or `acp`."),
  models: z.record(z.string(), text.optional()).default({}).describe("A model name for each model profile."),
  mode: word(["parallel", "sequential"]).default("parallel"),
  setup: text.optional().describe("A shell command run in each worktree."),
  verify: z
    .strictObject({
      test: text.optional(),
      test_files: text.optional().describe("Runs only the tests in {files}, or in {files:FOLDER}."),
      typecheck: text.optional(),
      lint: text.optional(),
      build: text.optional(),
    })
    .prefault({}),
  env: names.default([]).describe("Names of variables that setup and verify may see."),
  agent_env: names.default([]).describe("Names of variables that an agent's shell may see."),
  variables: z
    .record(
      z.string().regex(/^[A-Za-z_]\w*$/, "A variable's name has only letters, digits and `_`."),
      z
        .union([z.string().max(10_000), z.number(), z.boolean()], "Give it one value, as in `RAILS_ENV: test`.")
        .optional(),
    )
    .default({})
    .describe("Variables with fixed values, for setup, verify and agents. Put no secret here."),
  command_uses_proxy: flag
    .default(false)
    .describe("The `command` or `acp` program gets placeholder keys, and calls its model through Swarmgate's proxy."),
  sandbox: word(["auto", "off"], { true: "auto", on: "auto", false: "off" }).default("auto"),
  network: networkSchema.describe("`open`, or the hosts and ports that agents, setup and verify may reach."),
  writable: names.default([]).describe("Paths outside the worktree that may be written."),
  protected_paths: globs.default([".github/**"]),
  sign_off: flag.default(false).describe("Adds `Signed-off-by` to each commit."),
  max_concurrency: numeric(z.int().min(1)).optional(),
  require_plan_approval: flag.optional(),
  budget: budgetSchema
    .extend({ monthly_cost_usd: numeric(z.number().positive()).optional().describe("For all runs that labels start.") })
    .prefault({}),
});

const WRONG_VERSION = "This Swarmgate reads version 1. Write `version: 1`, or upgrade Swarmgate.";

export const configSchema = z.strictObject({
  version: numeric(z.number().min(1, WRONG_VERSION).max(1, WRONG_VERSION)).default(1),
  comment: word(["always", "risky", "off"], { true: "always", on: "always", false: "off" })
    .default("always")
    .describe("Which pull requests get the plan comment."),
  verify_pulls: flag.default(false).describe("Verify each push to a ready pull request from this repository."),
  request_reviews: flag.default(false).describe("Ask the suggested people for a review, once a pull request is ready."),
  labels: z
    .strictObject({
      full: names.default(["security", "release", "migration"]),
      team: names.default(["breaking-change", "api"]),
    })
    .prefault({})
    .describe("The repository's own labels that ask for a recipe."),
  risk: risk.prefault({}),
  personas: names.default([]).describe("More rosters: folders or catalog files."),
  persona_router: personaRouterSchema.prefault({}),
  memory: flag.default(true).describe("Let past outcomes advise persona scores."),
  gate: gate.prefault({}),
  run: run.prefault({}),
});

export type Config = z.output<typeof configSchema>;
export type GateConfig = Config["gate"];
export type GateRule = GateConfig["rules"][number];
export type RunConfig = Config["run"];
