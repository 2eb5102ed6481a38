import * as z from "zod";
import { WORK_KINDS, waveTaskKind } from "./state.ts";

// What agents answer. Only what decides something is required; the rest may be left out or null.

const orElse = <T>(schema: z.ZodType<T>, fallback: T): z.ZodType<T> =>
  z.preprocess((value) => value ?? fallback, schema);
const words = orElse(z.string(), "");
const texts = orElse(z.array(z.string()), []);
const id = z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string());
const ids = orElse(z.array(id), []);

const workKind = z.preprocess(
  (value) =>
    typeof value === "string" ? value.trim().toLowerCase().replace("behavior", "behaviour") || null : (value ?? null),
  z.enum(WORK_KINDS).nullable(),
);
/** New files that look like scratch files, and are part of the work. */
export const keptFiles = z.object({ keep_files: texts });

/** What an agent that edits files says of them. */
export const explained = z.object({ explanation: words });
export const editorResult = keptFiles.extend(explained.shape);

/** What an agent of a fix says to the review threads, each known by its name. */
export const threadReplies = z.object({
  thread_replies: orElse(z.array(z.object({ thread: words, reply: words })), []),
});

export const documentResult = z.object({ document: z.string() });

export const storiesResult = z.object({
  stories: z.array(z.object({ id, title: z.string(), acceptance: texts, depends_on: ids })),
});

export const planResult = z.object({
  task_kind: workKind,
  tasks: orElse(
    z.array(
      z.object({
        id,
        title: z.string(),
        kind: waveTaskKind,
        files: texts,
        depends_on: ids,
        acceptance: texts,
        interfaces: words,
        pattern: words,
      }),
    ),
    [],
  ),
  /** Why the work cannot be split, if it cannot. */
  cannot_split: words,
});

export const testerResult = editorResult.extend({
  ...threadReplies.shape,
  task_kind: workKind,
  /** The ids of tests that fail already, and that the work is to make pass. */
  failing_tests: texts,
  /** The ids of tests that may stop running, because the code that they were generated from is gone. */
  obsolete_tests: texts,
});

export const workResult = editorResult.extend({
  ...threadReplies.shape,
  /** The paths of frozen tests, snapshots or runner settings that the tester must change. */
  faulty_test: words,
});

export const checkResult = editorResult.extend({
  /** The whole change, for the person who reviews it. */
  description: orElse(
    z
      .object({
        problem: words,
        change: words,
        unverified: words,
        look_first: orElse(
          z.array(z.object({ file: words, line: orElse(z.number().nullable(), null), why: words })),
          [],
        ),
      })
      .nullable(),
    null,
  ),
  /** The kind that the checker finds the change to be. */
  task_kind: workKind,
  findings: orElse(
    z.array(
      z.object({ file: words, line: orElse(z.number().nullable(), null), blocking: z.boolean(), message: z.string() }),
    ),
    [],
  ),
});

const envelope = z.object({
  status: z.enum(["success", "partial", "failed", "blocked"]),
  result: orElse<unknown>(z.unknown(), {}),
  files_changed: texts,
  notes: words,
});

export type Answer = z.output<typeof envelope>;

/** The value, or what is wrong with it in words for the agent. */
export function readAs<T>(schema: z.ZodType<T>, value: unknown): { value: T } | { error: string } {
  const parsed = schema.safeParse(value);
  return parsed.success ? { value: parsed.data } : { error: z.prettifyError(parsed.error).slice(0, 1000) };
}

export function readAnswer(value: unknown): { value: Answer } | { error: string } {
  return readAs(envelope, value);
}

export function answerSchema(result: z.ZodType): object {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(envelope.extend({ result }));
  return schema;
}
