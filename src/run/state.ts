import * as z from "zod";
import { SIGNAL_IDS } from "../config/signal-ids.ts";
import type { ScoreExport } from "../plan/routing/score-export.ts";
import { PHASE_OF, PHASES, type WaveTaskKind } from "../plan/waves/task.ts";
import { InputError } from "../text/input-error.ts";
import { hunkResultsSchema } from "./rules/change-proof.ts";
import { REFUSAL_REASONS } from "./rules/network.ts";

// A saved run. Users keep these, so a change to the format needs a new version and a migration.

const VERSION = 2;

export const STOPS = ["failed", "blocked", "awaiting_plan_approval", "budget_exhausted", "cancelled"] as const;
export const CHECKS = ["build", "typecheck", "test", "lint"] as const;
/** What agents answer as `task_kind`. Each kind is proved in its own way. */
export const WORK_KINDS = ["behaviour", "tests", "refactor", "chore", "none"] as const;
export const waveTaskKind = z.enum(Object.keys(PHASE_OF) as WaveTaskKind[]);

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
  kind: waveTaskKind,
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
  /** A person has answered a question about it, so it may change any file from then on. */
  widened: z.boolean().optional(),
});

const result = z.enum(["passed", "failed", "red", "skipped"]);
/** What the suite's report showed. Each list holds test ids. */
const testReport = z.object({
  passed: z.number(),
  failToPass: texts,
  /** They passed at the start, and the tester removed, renamed or skipped them. */
  removed: texts,
  oldFailures: texts,
  flaky: texts,
});

/** One time that tests were seen to fail without the change. With no report, only `files` and `output` say anything. */
const redRun = z.object({
  /** The tester's files that it rests on. If the tester changes one again, it no longer counts. */
  written: texts,
  /** What `verify.test_files` was given. Empty if the whole suite ran. */
  files: texts,
  /** The ids of the tests that failed. */
  tests: texts,
  /** Groups of files that did not load or compile, so that their tests had no ids yet. */
  unloaded: z.array(texts),
  output: z.string(),
});

const note = z.object({
  role: z.string(),
  /** The title of the turn. */
  title: z.string(),
  text: z.string(),
  /** The agent said that it had done only part, and its work was accepted all the same. */
  partial: z.boolean(),
});

/** A checker's account of the whole change, with which a pull request opens. */
const description = z.object({
  problem: z.string(),
  change: z.string(),
  unverified: z.string(),
  lookFirst: z.array(z.object({ file: z.string(), line: z.number().nullable(), why: z.string() })),
});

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
  /** Absent if only exit codes were seen. */
  report: testReport.optional(),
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

const merge = z.object({
  /** The tip of the base branch. */
  tip: oid,
  /** The merge commit. The run's own work is measured from it. */
  commit: oid.optional(),
  /** The files whose conflicts agents resolved. Absent until the merge is finished. */
  conflicts: texts.optional(),
  /** Those of them that the tester resolved, since they hold tests or their settings. */
  testConflicts: texts.optional(),
});

const thread = z.object({ name: z.string(), replies: z.array(z.object({ role: z.string(), text: z.string() })) });

const stateSchema = z.object({
  version: z.literal(VERSION),
  id: z.string().regex(/^[\w-]+$/),
  /** Build what an issue asks for, or review or fix a change that exists. */
  purpose: z.enum(["build", "review", "fix"]),
  /** `notes` are people's corrections and answers, oldest first. */
  request: z.object({ title: z.string(), body: z.string(), labels: texts, notes: texts }),
  /** The issue's own text, if `request.body` also holds its comments. It alone counts for risk. */
  issueBody: z.string().optional(),
  /** Sentences on what of the issue's thread the agents did not get. */
  omissions: texts.optional(),
  status: z.enum(["running", "completed", "no_change", ...STOPS]),
  reason: z.string().optional(),

  /** The change is `base..head`, and the run's own part of it `start..head`. */
  base: oid,
  start: oid,
  head: oid,
  /** For a fix whose base branch has moved. Once that is merged, `base` is its tip. */
  merge: merge.optional(),
  /** The review threads that a fix is to answer, with what agents have said to each. */
  threads: z.array(thread).optional(),
  branch: z.string(),
  author: z.object({ name: z.string(), email: z.string() }),
  conventionalCommits: z.boolean(),

  recipe: z.string(),
  promotions: z.array(z.object({ from: z.string(), to: z.string(), reason: z.string() })),
  signals: z.array(z.enum(SIGNAL_IDS)),
  routing: z.object({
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
  /** The `task_kind` that the planner or the tester answered, for the request or for each story. */
  declaredKinds: z.record(z.string(), z.enum(WORK_KINDS)),
  /** The kind that the diff is held to. */
  kind: z.enum(WORK_KINDS).optional(),
  /** Why that is `behaviour` although another kind was declared or inferred. */
  kindMismatch: z.string().optional(),
  /** A checker's objection to the kind. Unlike a mismatch in the diff, no later edit lifts it. */
  kindDispute: z.string().optional(),
  /** Whether a test was seen to fail without the change. `asked`: a person is being asked to do without one. */
  red: z.enum(["seen", "asked", "waived"]).optional(),
  /** By `task:<id>`, or by `whole` for one that was measured after the code was written. */
  redRuns: z.record(z.string(), redRun),
  /** Every file that a tester has changed. */
  testerFiles: texts,
  /** The ids of tests that the tester agreed may stop running, although their files did not change. */
  obsoleteTests: texts,
  /** The paths of each complaint that went to the tester since code was last accepted or the run was resumed. */
  complaints: z.array(texts),
  /** Stands in for `verify.test` where the config has none. */
  detectedTestCommand: z.string().optional(),
  /** The `verify.test_files` that failed on an existing test. It is not used while the config still has it. */
  brokenTestFiles: z.string().optional(),
  /** The run has stopped once because the request names a protected path. */
  warnedOfProtectedPath: z.boolean().optional(),
  /** What agents said with their answers, oldest first. */
  notes: z.array(note),
  /** What the author of each commit said of it, oldest first. */
  explanations: z.array(z.object({ isOfTests: z.boolean(), text: z.string() })).optional(),
  /** Dropped when a later commit outdates it. */
  description: description.optional(),
  /** Files that agents changed, and that stayed off the branch. */
  leftOut: z.array(z.object({ role: z.string(), path: z.string(), reason: z.string() })),
  /** The connections that the closed network refused, each once. */
  refusedHosts: z.array(z.object({ host: z.string(), port: z.number(), reason: z.enum(REFUSAL_REASONS) })).optional(),
  drafts: z.record(z.string(), draft),
  findings: z.array(finding),
  /** At least one checker has finished a turn. */
  checked: z.boolean().optional(),
  roundTrips: z.record(z.string(), z.number()),
  /** Of the head, once everything is built. */
  verification: verification.optional(),
  /** The hunks at `head` that the nearest tests do not notice, and how many there was no time for. */
  untested: z.object({ head: z.string(), hunks: hunkResultsSchema.shape.untested, untried: z.number() }).optional(),
  changedTests: texts,
  /** What a reviewer should know about how the run went. */
  remarks: texts,

  spent: spending,
  /** What had been spent when the current budget was granted. */
  spentBefore: spending,
  /** The models that were used and have no known price. */
  unpricedModels: texts.optional(),
});

export type RunState = z.output<typeof stateSchema>;
export type RunTask = z.output<typeof task>;
export type RunWave = z.output<typeof wave>;
export type Story = z.output<typeof story>;
export type Finding = z.output<typeof finding>;
export type Description = z.output<typeof description>;
export type Spend = z.output<typeof spend>;
export type Verification = z.output<typeof verification>;
export type TestReport = z.output<typeof testReport>;
export type RedRun = z.output<typeof redRun>;
export type WorkKind = (typeof WORK_KINDS)[number];
export type CheckName = (typeof CHECKS)[number];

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
  const { data } = stateSchema.safeParse(version === 1 ? fromVersion1(value) : value);
  if (!data) throw damaged;
  return data;
}

const version1 = z.looseObject({
  red: z.string().optional(),
  tasks: z.array(z.looseObject({ kind: z.string(), changed: texts, corrected: z.boolean() })),
});

/** Version 1 knew no kinds and no test ids. It said in `red` why the red step was skipped, and called `routing` `casting`. */
function fromVersion1(value: unknown): unknown {
  const { data } = version1.safeParse(value);
  if (!data) return undefined;
  const { red, casting, ...rest } = data;
  const skippedAs = red === "no-code" ? "chore" : red === "refactor" ? "refactor" : undefined;
  const tests = data.tasks.filter(({ kind }) => kind === "test");
  return {
    ...rest,
    version: VERSION,
    routing: casting,
    ...(skippedAs ? { kind: skippedAs } : red && { kind: "behaviour", red }),
    declaredKinds: {},
    redRuns: {},
    testerFiles: [...new Set(tests.flatMap(({ changed }) => changed))],
    obsoleteTests: [],
    complaints: tests.flatMap(({ corrected, changed }) => (corrected ? [changed] : [])),
    notes: [],
    leftOut: [],
  };
}
