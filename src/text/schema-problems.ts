import * as z from "zod";
import { suggestion } from "./suggestion.ts";

export const MAX_PROBLEMS = 10;

export type KeyPath = readonly PropertyKey[];
type JsonSchema = z.core.JSONSchema._JSONSchema | undefined;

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
    case "unrecognized_keys": {
      const root = z.toJSONSchema(schema, { unrepresentable: "any" });
      return issue.keys.slice(0, MAX_PROBLEMS).map((key) => ({
        path: [...path, key],
        message: `Unknown key ${quoteKeyPath([...path, key])}. ${adviceOnKey(key, path, root)}`,
      }));
    }
    case "invalid_value":
      return [{ path, message: `${name} ${describeInput(issue.input)}. Use ${issue.values.join(" or ")}.` }];
    case "invalid_type":
      return [
        { path, message: `${name} ${describeInput(issue.input)}. Give ${KINDS[issue.expected] ?? issue.expected}.` },
      ];
    default:
      return [{ path, message: `${name}: ${issue.message}` }];
  }
}

export function quoteKeyPath(path: KeyPath): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step).slice(0, 60)}`));
  return `\`${steps.join("").replace(/^\./, "")}\``;
}

function describeInput(input: unknown): string {
  if (input === undefined) return "is missing";
  if (typeof input === "object") return Array.isArray(input) ? "is a list" : "has keys of its own";
  return `is ${JSON.stringify(String(input).slice(0, 60))}`;
}

function adviceOnKey(key: string, path: KeyPath, root: JsonSchema): string {
  const valid = Object.keys(propertiesOf(path.reduce(childOf, root)));
  if (valid.includes(key.split(":")[0] ?? "")) return "Put a space after the colon.";

  const knownPaths = keyPaths(root).filter(
    (known) => known.at(-1) === key || known.join(".") === [...path, key].join("."),
  );
  // Keys are searched from the nearest place outwards, so `paths` in a rule is sent to that rule's `when`.
  const below = keyPaths(path.reduce(childOf, root)).find((known) => known.at(-1) === key);
  if (below && path.length > 0)
    return `Write ${quoteKeyPath([key])} indented under ${quoteKeyPath([...path, ...below.slice(0, -1)])}.`;
  if (knownPaths[0]?.length === 1) return "It belongs at the top level, with no indentation.";
  if (knownPaths[0]) {
    const parents = knownPaths.map((known) => quoteKeyPath(known.slice(0, -1)));
    return `Write ${quoteKeyPath(knownPaths[0].slice(-1))} indented under ${parents.join(" or ")}.`;
  }
  return valid.length > 0 ? suggestion(key, valid) : "Remove it.";
}

function childOf(node: JsonSchema, step: PropertyKey): JsonSchema {
  if (typeof node !== "object") return undefined;
  return [node.properties?.[String(step)] ?? node.items ?? node.additionalProperties].flat()[0];
}

function propertiesOf(node: JsonSchema): Record<string, JsonSchema> {
  return typeof node === "object" ? (node.properties ?? {}) : {};
}

function keyPaths(node: JsonSchema): string[][] {
  return Object.entries(propertiesOf(node)).flatMap(([key, child]) => [
    [key],
    ...keyPaths(child).map((below) => [key, ...below]),
  ]);
}
