// What the verify workflow's jobs pass to each other, and what the comment keeps of it. The change's own code could have
// written a result, and any writer can edit the comment, so both are parsed as untrusted.

import * as z from "zod";
import { type ChangeProof, changeProofSchema } from "../../run/rules/change-proof.ts";
import { InputError } from "../../text/input-error.ts";
import { withoutSecrets } from "../../text/secrets.ts";

const MAX_LISTED = 10;
const MAX_TEXT = 300;
/** In bytes of JSON. A result has to fit in a comment twice, as text and as data, beside the plan. */
const MAX_RESULT = 7000;
const MAX_RECORD = 10_000;

const commit = z.string().regex(/^(?:[\da-f]{40}|[\da-f]{64})$/);
const amount = z.int().nonnegative().max(10_000_000);

const requestSchema = z.object({
  version: z.literal(1),
  number: z.int().positive(),
  head: commit,
  /** The merge base. Null if the run was refused. */
  base: commit.nullable(),
  fork: z.boolean(),
  /** The default branch's tip, whose config has the commands. */
  configCommit: commit,
});

const link = {
  // A browser would resolve `..`, and so follow the link out of the repository.
  file: z.string().refine((path) => !path.split("/").includes("..")),
  /** Only the base has this file. */
  removed: z.literal(true).optional(),
};

const resultSchema = z.object({
  proof: changeProofSchema.extend({
    base: commit,
    head: commit,
    untested: z.array(changeProofSchema.shape.untested.element.extend(link)).max(MAX_LISTED),
    undecided: z.array(changeProofSchema.shape.undecided.element.extend(link)).max(MAX_LISTED),
  }),
  /** How many entries were cut from the proof's lists. */
  leftOut: z.object({ tests: amount, untested: amount, undecided: amount }),
});

const workflowRun = z.int().positive();

const recordSchema = z.object({
  version: z.literal(1),
  result: resultSchema.extend({ workflowRun }).optional(),
  /** Why the latest attempt gave no result. An earlier result stays beside it. */
  problem: z.object({ head: commit, text: z.string(), workflowRun }).optional(),
});

export type VerifyRequest = z.output<typeof requestSchema>;
export type VerifyResult = z.output<typeof resultSchema>;
export type VerifyRecord = z.output<typeof recordSchema>;

function parseJson<T>(text: string, schema: z.ZodType<T>, maxBytes: number): T | undefined {
  if (Buffer.byteLength(text) > maxBytes) return undefined;
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

export function parseVerifyRequest(text: string): VerifyRequest {
  const request = parseJson(text, requestSchema, MAX_RECORD);
  if (request) return request;
  throw new InputError(
    "The input `verify-request` is not the first job's output. Compare the workflow with Swarmgate's swarm-verify.yml.",
  );
}

export function parseVerifyResult(text: string): VerifyResult | undefined {
  return parseJson(text, resultSchema, MAX_RESULT);
}

/** Base64, because no text in it can then end the HTML comment that holds it. */
export function encodeRecord(record: VerifyRecord): string {
  return Buffer.from(JSON.stringify(record)).toString("base64");
}

export function decodeRecord(text: string): VerifyRecord | undefined {
  return parseJson(Buffer.from(text, "base64").toString(), recordSchema, MAX_RECORD);
}

export function shortText(text: string): string {
  const clean = withoutSecrets(text);
  return clean.length > MAX_TEXT ? `${clean.slice(0, MAX_TEXT).replace(/\p{Cs}$/u, "")}…` : clean;
}

/** Cuts a proof's lists until it is small enough for a comment. */
export function resultOf(proof: ChangeProof, listed = MAX_LISTED): VerifyResult {
  const first = (texts: readonly string[]): string[] => texts.slice(0, listed).map(shortText);
  const unloaded = new Set(proof.cannot_load);
  const tests = {
    fail_to_pass: [...first(proof.fail_to_pass.filter((id) => !unloaded.has(id))), ...first(proof.cannot_load)],
    failing: first(proof.failing),
    skipped: first(proof.skipped),
    missing: first(proof.missing),
    removed: first(proof.removed),
    flaky: first(proof.flaky),
    old_failures: first(proof.old_failures),
  };
  const cut = (key: keyof typeof tests): number => Math.max(proof[key].length - tests[key].length, 0);
  const [untested, undecided] = [proof.untested.slice(0, listed), proof.undecided.slice(0, listed)];
  const result = {
    proof: {
      ...proof,
      ...tests,
      cannot_load: first(proof.cannot_load),
      reason: shortText(proof.reason),
      notes: first(proof.notes),
      untested,
      undecided,
    },
    leftOut: {
      tests: (Object.keys(tests) as (keyof typeof tests)[]).reduce((sum, key) => sum + cut(key), 0),
      untested: proof.untested.length - untested.length,
      undecided: proof.undecided.length - undecided.length,
    },
  };
  return listed > 0 && Buffer.byteLength(JSON.stringify(result)) > MAX_RESULT ? resultOf(proof, listed - 1) : result;
}
