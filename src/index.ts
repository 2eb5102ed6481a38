import * as z from "zod";
import { builtinFiles } from "./builtin.ts";
import { parseDiff } from "./change/parse-diff.ts";
import { parseConfig } from "./config/config.ts";
import { MAX_DIFF_BYTES } from "./git/read-change.ts";
import { cleanToken } from "./github/credentials.ts";
import type * as Library from "./library.d.ts";
import { makePlan, planJson } from "./plan/plan.ts";
import { loadRoster } from "./plan/roster/roster.ts";
import { readVerdict, verdictJson, withPull } from "./pull-flow/inspect-pull.ts";
import { textOf } from "./text/files.ts";
import { InputError } from "./text/input-error.ts";

// A caller in JavaScript has no compiler, and a misspelt `labels` would quietly lower the recipe.
const planInput = z.strictObject({
  diff: z.string().optional(),
  title: z.string().default(""),
  body: z.string().nullish(),
  labels: z.array(z.string()).default([]),
  config: z.string().optional(),
});

const gateInput = z.strictObject({
  repository: z.string().regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/, "Write it as OWNER/REPO"),
  number: z.int32().positive(),
  token: z.string().trim().min(1, "It is empty"),
  apiUrl: z.url({ protocol: /^https?$/ }).optional(),
});

export const plan: typeof Library.plan = async (input) => {
  const { diff, title, body, labels, config } = parseArgument("plan", planInput, input);
  if (diff === undefined && title.trim() === "") throw new InputError("plan() needs a diff or a title.");
  const files = diff === undefined ? [] : parseDiffArgument(diff);
  const settings = parseConfig(new Map(config === undefined ? [] : [[".github/swarm.yml", config]]));
  // The config's `personas` names files of a repository, and the library reads no repository.
  const roster = loadRoster(builtinFiles(), new Map());
  const kind = diff === undefined ? "issue" : "diff";
  const change = { kind, title, body: textOf("body", body ?? ""), labels, files, truncated: false } as const;
  // A copy, so that a caller who edits the result cannot reach what later plans share.
  return structuredClone(planJson(makePlan(change, settings, roster)));
};

export const gate: typeof Library.gate = async (input) => {
  const { repository, number, token, apiUrl } = parseArgument("gate", gateInput, input);
  const tokenName = "`token`";
  const pull = { fullName: repository, number, token: cleanToken(tokenName, token), tokenName, apiUrl };
  return verdictJson(await withPull(pull, readVerdict));
};

function parseArgument<T>(name: string, schema: z.ZodType<T>, input: unknown): T {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  throw new InputError(error.issues.map(({ path, message }) => ({ file: [`${name}()`, ...path].join(" "), message })));
}

function parseDiffArgument(diff: string): ReturnType<typeof parseDiff> {
  const file = "diff";
  if (Buffer.byteLength(diff) > MAX_DIFF_BYTES) {
    throw new InputError({ file, message: `It is past the limit of ${MAX_DIFF_BYTES / 1e6} MB. Give a smaller one.` });
  }
  const files = parseDiff(diff, file);
  if (files.length === 0) throw new InputError({ file, message: "The diff is empty. Leave it out to plan an issue." });
  return files;
}
