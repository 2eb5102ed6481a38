import * as z from "zod";
import { SIGNAL_IDS } from "../plan/risk/signals/index.ts";
import type { ScoreExport } from "../plan/routing/score-export.ts";
import { PHASE_OF, PHASES, type TaskKind } from "../plan/waves/task.ts";
import { InputError } from "../text/input-error.ts";

// A saved run. Users keep these, so a change to the format needs a new version and a migration.

const VERSION = 1;

export const STOPS = ["failed", "blocked", "awaiting_plan_approval", "budget_exhausted", "cancelled"] as const;
export const CHECKS = ["build", "typecheck", "test", "lint"] as const;
export const taskKind = z.enum(Object.keys(PHASE_OF) as TaskKind[]);

const texts = z.array(z.string());
const oid = z.string().regex(/^[\da-f]{40}([\da-f]{24})?$/);
const spend = z.object({ tokens: z.number(), cost_usd: z.number(), seconds: z.number() });
/** `seconds` is wall time for the run, and the agents' own time for a role. */
const spending = z.object({ total: spend, roles: z.record(z.string(), spend) });
const progress = z.enum(["pending", "completed", "failed", "skipped"]);

const story = z.object({ id: z.string(), title: z.string(), acceptance: texts, depends_on: texts });

const task = z.object({
  id: z.string(),
  title: z.string(),
  kind: taskKind,
  files: texts,
  depends_on: texts,
  acceptance: texts,
  interfaces: z.string(),
  pattern: z.string(),
  story: z.string().optional(),
  /** No planner cut this task, so its agent gets the whole request. Such a test task may write nothing. */
  whole: z.boolean(),
  status: progress,
  /** From git. */
  changed: texts,
  /** Those of `changed` that nobody else may change from then on. */
  tests: texts,
  /** Its tests were seen to fail. */
  red: z.boolean().optional(),
  /** Its tests have been back to their author. */
  corrected: z.boolean(),
});

const result = z.enum(["passed", "failed", "red", "skipped"]);
const verification = z.object({
  typeCheck: result,
  tests: result,
  lint: result,
  build: result,
  timestamp: z.string(),
  /** `tests` speaks for some test files, not for the whole suite. */
  partial: z.boolean().optional(),
  /** The checks that fail, as they did before the run. */
  excused: z.array(z.enum(CHECKS)).optional(),
});

const wave = z.object({
  id: z.string(),
  phase: z.enum(PHASES),
  tasks: texts,
  status: progress,
  verification: verification.optional(),
});

const finding = z.object({
  /** The stage that found it. */
  by: z.string(),
  file: z.string(),
  line: z.number().nullable(),
  blocking: z.boolean(),
  message: z.string(),
  addressed: z.boolean(),
});

/** Edits that are not on the branch yet. With `answer`, the agent had finished and only verification is missing. */
const draft = z.object({ from: oid, commit: oid, answer: z.unknown().optional() });

const stateSchema = z.object({
  version: z.literal(VERSION),
  id: z.string().regex(/^[\w-]+$/),
  /** Build what an issue asks for, or review or fix a change that exists. */
  purpose: z.enum(["build", "review", "fix"]),
  /** `notes` are people's corrections and answers, oldest first. */
  request: z.object({ title: z.string(), body: z.string(), labels: texts, notes: texts }),
  status: z.enum(["running", "completed", ...STOPS]),
  reason: z.string().optional(),

  /** The change is `base..head`, and the run's own part of it `start..head`. */
  base: oid,
  start: oid,
  head: oid,
  branch: z.string(),
  author: z.object({ name: z.string(), email: z.string() }),
  conventionalCommits: z.boolean(),

  recipe: z.string(),
  promotions: z.array(z.object({ from: z.string(), to: z.string(), reason: z.string() })),
  signals: z.array(z.enum(SIGNAL_IDS)),
  casting: z.object({
    persona: z.string().nullable(),
    lens: z.string().nullable(),
    constraints: texts,
    score_export: z.custom<ScoreExport>((value) => typeof value === "object" && value !== null),
  }),

  /** The checks that failed before the run began. Absent until they have been tried. */
  failingBefore: z.array(z.enum(CHECKS)).optional(),
  /** The stages that are over: a role's name, with `/<story>` if it works story by story. */
  done: texts,
  documents: z.record(z.string(), z.string()),
  stories: z.array(story),
  tasks: z.array(task),
  waves: z.array(wave),
  planApproved: z.boolean(),
  fallbackReason: z.string().optional(),
  /** One agent has taken over because of this error, and has not finished. */
  takeover: z.string().optional(),
  /** How the red step ended. `asked`: a person is being asked to waive it. */
  red: z.enum(["seen", "no-code", "refactor", "asked", "waived"]).optional(),
  drafts: z.record(z.string(), draft),
  findings: z.array(finding),
  /** At least one checker has finished a turn. */
  checked: z.boolean().optional(),
  roundTrips: z.record(z.string(), z.number()),
  /** Of the head, once everything is built. */
  verification: verification.optional(),
  changedTests: texts,
  /** What a reviewer should know about how the run went. */
  remarks: texts,

  spent: spending,
  /** What had been spent when the current budget was granted. */
  spentBefore: spending,
});

export type RunState = z.output<typeof stateSchema>;
export type RunTask = z.output<typeof task>;
export type RunWave = z.output<typeof wave>;
export type Story = z.output<typeof story>;
export type Finding = z.output<typeof finding>;
export type Spend = z.output<typeof spend>;
export type Verification = z.output<typeof verification>;
export type CheckName = (typeof CHECKS)[number];

/** Recipes name the keys of a state's records, and may call a role `constructor`. */
export function ownValue<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** @throws InputError if the text is no saved run that this release can open. */
export function parseState(file: string, text: string): RunState {
  const damaged = new InputError({ file, message: "This saved run is damaged. Start a new run." });
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw damaged;
  }
  const version = z.object({ version: z.number() }).safeParse(value).data?.version;
  if (version !== undefined && version > VERSION) {
    throw new InputError({ file, message: `This run was saved in format ${version}. Upgrade Swarmgate to open it.` });
  }
  const { data } = stateSchema.safeParse(value);
  if (!data) throw damaged;
  return data;
}
