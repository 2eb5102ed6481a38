import * as z from "zod";
import { taskKind } from "./state.ts";

// What agents answer. Only what decides something is required; the rest may be left out or null.

const orElse = <T>(schema: z.ZodType<T>, fallback: T): z.ZodType<T> =>
  z.preprocess((value) => value ?? fallback, schema);
const words = orElse(z.string(), "");
const texts = orElse(z.array(z.string()), []);
const id = z.preprocess((value) => (typeof value === "number" ? String(value) : value), z.string());
const ids = orElse(z.array(id), []);

export const documentResult = z.object({ document: z.string() });

export const storiesResult = z.object({
  stories: z.array(z.object({ id, title: z.string(), acceptance: texts, depends_on: ids })),
});

export const planResult = z.object({
  tasks: z.array(
    z.object({
      id,
      title: z.string(),
      kind: taskKind,
      files: texts,
      depends_on: ids,
      acceptance: texts,
      interfaces: words,
      pattern: words,
    }),
  ),
  /** Why the work cannot be split, if it cannot. */
  cannot_split: words,
});

export const workResult = z.object({
  /** The path of a frozen test that no correct code could pass. */
  faulty_test: words,
});

export const checkResult = z.object({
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
