import type * as z from "zod";
import { type KeyPath, quoteKeyPath } from "./key-path.ts";
import { adviceOnKey } from "./unknown-key.ts";

export const MAX_PROBLEMS = 10;

const KINDS: Readonly<Record<string, string>> = {
  object: "keys with values, as `key: value`",
  record: "keys with values, as `key: value`",
  array: "a list",
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
};

/** Explains a zod issue in terms of the YAML or JSON that the user wrote. */
export function explainIssue(issue: z.core.$ZodIssue, schema: z.ZodType): { path: KeyPath; message: string }[] {
  const { path } = issue;
  const name = path.length > 0 ? quoteKeyPath(path) : "The file";
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.slice(0, MAX_PROBLEMS).map((key) => ({
        path: [...path, key],
        message: `Unknown key ${quoteKeyPath([...path, key])}. ${adviceOnKey(key, issue.input ?? {}, path, schema)}`,
      }));
    case "invalid_value":
      return [{ path, message: `${name} ${describeInput(issue.input)}. Use ${issue.values.join(" or ")}.` }];
    case "invalid_type": {
      const fix = `Give ${KINDS[issue.expected] ?? issue.expected}.`;
      const quoting = issue.expected === "string" && typeof path.at(-1) === "number" ? quotingAdvice(issue.input) : "";
      return [{ path, message: `${name} ${describeInput(issue.input)}. ${fix}${quoting}` }];
    }
    default:
      return [{ path, message: `${name}: ${issue.message}` }];
  }
}

function describeInput(input: unknown): string {
  if (input === undefined) return "is missing";
  if (typeof input === "object") return Array.isArray(input) ? "is a list" : "has keys of its own";
  return `is ${JSON.stringify(String(input).slice(0, 60))}`;
}

/** YAML reads the label `status: blocked` as a key and its value, even in a list. */
function quotingAdvice(input: unknown): string {
  if (typeof input !== "object" || input === null || Array.isArray(input)) return "";
  const [entry, ...others] = Object.entries(input);
  if (others.length > 0 || typeof entry?.[1] === "object") return "";
  const example = entry ? `: \`${JSON.stringify(entry.join(": ").slice(0, 100))}\`` : "";
  return ` If the colon is part of the text, put it in quotes${example}.`;
}
