import * as z from "zod";
import { type Shorthand, shorthands } from "../text/yaml-fields.ts";
import { configSchema } from "./schema.ts";

type Schema = z.core.JSONSchema.JSONSchema;

/**
 * The JSON Schema that editors check `.github/swarm.yml` against. It is derived from the zod schema, and also allows
 * its shorthands.
 */
export function configJsonSchema(): Schema {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Swarmgate config",
    ...orNull(describe(configSchema)),
  };
}

function describe(field: z.core.$ZodType): Schema {
  const shorthand = shorthands.get(field);
  const description = z.globalRegistry.get(field)?.description;
  const full = longhandSchema(field);
  return { ...(description && { description }), ...(shorthand ? widen(full, shorthand) : full) };
}

function longhandSchema(field: z.core.$ZodType): Schema {
  // `.refine()` and `.describe()` make a copy that remembers its original.
  if (field instanceof z.ZodPipe && field._zod.parent) return describe(field._zod.parent);
  if (field instanceof z.ZodDefault) return { default: field.def.defaultValue, ...describe(field.unwrap()) };
  if (field instanceof z.ZodOptional || field instanceof z.ZodPrefault) return describe(field.unwrap());
  if (field instanceof z.ZodPipe) return describe(field.out);
  if (field instanceof z.ZodArray) return { type: "array", items: orNull(describe(field.element)) };
  if (field instanceof z.ZodRecord) return { type: "object", additionalProperties: orNull(describe(field.valueType)) };
  if (field instanceof z.ZodObject) return objectSchema(Object.entries(field.shape));
  const { $schema: _draft, ...scalar } = z.toJSONSchema(field);
  return scalar;
}

function objectSchema(fields: readonly [string, z.core.$ZodType][]): Schema {
  const required = fields.filter(([, field]) => !z.safeParse(field, undefined).success).map(([key]) => key);
  const properties = fields.map(([key, field]) => [
    key,
    required.includes(key) ? describe(field) : orNull(describe(field)),
  ]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

function widen(full: Schema, shorthand: Shorthand): Schema {
  switch (shorthand.kind) {
    case "bare-item":
      return anyOf(full, ...alternatives(full.items));
    case "bare-value": {
      const { required: _keys, ...partial } = full;
      const bare = alternatives(full.properties?.[shorthand.key] ?? full.additionalProperties);
      return anyOf(shorthand.keysAreOptional ? partial : full, ...bare);
    }
    case "words": {
      const flags = full.type === "boolean" || !shorthand.words.includes("true") ? [] : [{ type: "boolean" } as const];
      return anyOf(full, { type: "string", pattern: `^(${shorthand.words.map(inAnyCase).join("|")})$` }, ...flags);
    }
    case "number-as-text":
      return anyOf(full, { type: "number" });
    case "text-as-number":
      return anyOf(full, { type: "string", pattern: shorthand.pattern });
  }
}

/** A key or a dash with no value counts as absent. */
function orNull({ description, default: fallback, ...schema }: Schema): Schema {
  return { description, default: fallback, ...anyOf(...alternatives(schema), { type: "null" }) };
}

function alternatives(schema: Schema["items"]): Schema[] {
  if (typeof schema !== "object" || Array.isArray(schema)) return [];
  return (schema.anyOf ?? [schema]).filter((alternative) => alternative.type !== "null");
}

function anyOf(...schemas: Schema[]): Schema {
  return { anyOf: schemas };
}

function inAnyCase(word: string): string {
  return word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}
