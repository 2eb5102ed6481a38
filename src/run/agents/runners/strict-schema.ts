import * as z from "zod";

const jsonObject = z.record(z.string(), z.unknown());

/** The keywords that both providers take as they are. Others, such as `minimum` and `default`, one of them refuses. */
const KEPT = ["type", "enum", "const", "description", "$ref"];

/**
 * A JSON Schema within both Anthropic's and OpenAI's rules for structured output: every object requires all its keys
 * and allows no other. The constraints that it drops still hold, because the run validates each answer itself.
 */
export function strictSchema(schema: unknown): Record<string, unknown> {
  const given = jsonObject.parse(schema);
  const strict = Object.fromEntries(Object.entries(given).filter(([keyword]) => KEPT.includes(keyword)));
  const choices = given.anyOf ?? given.oneOf;
  if (Array.isArray(choices)) strict.anyOf = choices.map(strictSchema);
  if (given.items) strict.items = strictSchema(given.items);
  if (given.$defs) strict.$defs = strictValues(given.$defs);
  if (![given.type].flat().includes("object")) return strict;
  const properties = strictValues(given.properties ?? {});
  return { ...strict, properties, required: Object.keys(properties), additionalProperties: false };
}

function strictValues(schemas: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(jsonObject.parse(schemas)).map(([key, value]) => [key, strictSchema(value)]),
  );
}
