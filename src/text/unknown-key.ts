import * as z from "zod";
import { type KeyPath, quoteKeyPath } from "./key-path.ts";
import { suggestion } from "./suggestion.ts";

type JsonSchema = z.core.JSONSchema._JSONSchema | undefined;
type Mapping = Readonly<Record<string, unknown>>;

/** These say little without their section: `enabled: false` at the top level is hardly meant for `persona_router`. */
const VAGUE_KEYS = ["enabled", "ignore", "allow", "forbid", "mode", "pair", "team", "full"];

/** Issues that a value of the right kind can have too, such as a misspelt key inside it. */
const FIXABLE_IN_PLACE = ["unrecognized_keys", "custom"];

/** What to do about `key`, which the schema does not allow in the `mapping` at `path`. */
export function adviceOnKey(key: string, mapping: Mapping, path: KeyPath, schema: z.ZodType): string {
  const root = z.toJSONSchema(schema, { unrepresentable: "any" });
  const valid = Object.keys(propertiesOf(path.reduce(childOf, root)));
  if (valid.includes(key.split(":")[0] ?? "")) return "Put a space after the colon.";

  const candidates = [...placesBelow(key, mapping, path, root), ...placesAbove(key, path, root)];
  const places = bestFitting(candidates, mapping[key], schema);
  if (!places[0]) return valid.length > 0 ? suggestion(key, valid) : "Remove it.";
  if (places[0].length === 1) return "It belongs at the top level, with no indentation.";
  const parents = places.filter((place) => place.length > 1).map((place) => quoteKeyPath(place.slice(0, -1)));
  return `Write ${quoteKeyPath(places[0].slice(-1))} indented under ${parents.join(" or ")}.`;
}

/** Where a key belongs if it is indented too little, or is written with dots, as in `budget.max_cost_usd`. */
function placesBelow(key: string, mapping: Mapping, path: KeyPath, root: JsonSchema): KeyPath[] {
  return keyPaths(path.reduce(childOf, root))
    .filter((below) => `.${below.join(".")}`.endsWith(`.${key}`))
    .filter(([section = ""]) => !VAGUE_KEYS.includes(key) || section in mapping)
    .map((below) => [...path, ...below]);
}

/**
 * Where a key belongs if it is indented too far. It is never sent to another section, nor out of its rule or role:
 * `mutual_review` was meant for that one rule, and under `gate` it would loosen them all.
 */
function placesAbove(key: string, path: KeyPath, root: JsonSchema): KeyPath[] {
  const [parentPath, step] = [path.slice(0, -1), path.at(-1)];
  const siblings = propertiesOf(parentPath.reduce(childOf, root));
  if (typeof step !== "string" || !Object.hasOwn(siblings, step)) return [];
  return Object.hasOwn(siblings, key) ? [[...parentPath, key]] : placesAbove(key, parentPath, root);
}

/** The places that take this kind of value, with the fewest problems. That tells `gate.rules` from `risk.rules`. */
function bestFitting(places: readonly KeyPath[], value: unknown, schema: z.ZodType): KeyPath[] {
  const problems = places.map((place) => (value === "" ? 0 : problemsAt(place, value, schema)));
  const fewest = Math.min(...problems);
  return places.filter((_, index) => problems[index] === fewest && fewest < Infinity);
}

/** How many problems a value would have inside it at this place. Infinite if it is refused as a whole. */
function problemsAt(place: KeyPath, value: unknown, schema: z.ZodType): number {
  const file = place.reduceRight((inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }), value);
  const issues = (schema.safeParse(file).error?.issues ?? []).filter(({ path }) =>
    place.every((step, index) => path[index] === (typeof step === "number" ? 0 : step)),
  );
  const isRefused = issues.some(({ code, path }) => path.length === place.length && !FIXABLE_IN_PLACE.includes(code));
  return isRefused ? Infinity : issues.length;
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
