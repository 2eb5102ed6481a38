// The providers' rules for the schema of a structured output. Each function lists the rules that a schema breaks.

/** Every schema within a schema, with its path and the number of objects that it is nested in. */
function parts(schema, path = "#", depth = 0) {
  const named = (keyword) => Object.entries(schema[keyword] ?? {}).map(([key, part]) => [`${keyword}/${key}`, part]);
  const inner = ["properties", "$defs", "anyOf", "oneOf", "allOf"].flatMap(named);
  if (schema.items) inner.push(["items", schema.items]);
  const below = depth + Number(isObject(schema));
  return [{ schema, path, depth }, ...inner.flatMap(([key, part]) => parts(part, `${path}/${key}`, below))];
}

const isObject = ({ type }) => [type].flat().includes("object");
const optionalKeys = ({ properties = {}, required = [] }) =>
  Object.keys(properties).filter((key) => !required.includes(key));

function problems(root, refusedKeywords: string, ownRules) {
  const found = parts(root).flatMap(({ schema, path, depth }) =>
    [
      ...refusedKeywords.split(" ").map((keyword) => keyword in schema && `'${keyword}' is not permitted`),
      !["type", "anyOf", "allOf", "$ref"].some((keyword) => keyword in schema) && "it must have a 'type'",
      isObject(schema) && schema.additionalProperties !== false && "'additionalProperties' must be false",
      ...ownRules(schema, depth),
    ].flatMap((problem) => (problem ? `${path}: ${problem}` : [])),
  );
  return root.type === "object" ? found : ["#: it must be an object", ...found];
}

export function openaiProblems(root): string[] {
  return problems(root, "allOf oneOf not if then else default dependentRequired dependentSchemas", (schema, depth) => [
    isObject(schema) && !(schema.required && optionalKeys(schema).length === 0) && "'required' must list every key",
    schema.type === "array" && !schema.items && "an array must have 'items'",
    isObject(schema) && depth >= 10 && "it is nested more than 10 levels deep",
  ]);
}

export function anthropicProblems(root): string[] {
  const schemas = parts(root).map(({ schema }) => schema);
  const refused = "oneOf not minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength maxItems";
  return [
    ...problems(root, refused, (schema) => [
      schema.minItems > 1 && "'minItems' must be 0 or 1",
      schema.anyOf && (schema.type || schema.properties) && "'anyOf' must stand alone",
      schema.$ref === "#" && "it must not be recursive",
    ]),
    schemas.flatMap(optionalKeys).length > 24 && "#: more than 24 keys are optional",
    schemas.filter(({ anyOf, type }) => anyOf || Array.isArray(type)).length > 16 && "#: more than 16 keys are unions",
  ].filter(Boolean);
}

/** The value with each required key that it lacks filled in as empty, since a model under a schema cannot leave one out. */
export function withRequiredKeys(schema, value) {
  const choices = schema.anyOf ?? [schema];
  const types = choices.flatMap(({ type }) => type);
  if (value === null || (value === undefined && types.includes("null"))) return null;
  const { required = [], properties, items } = choices[0];
  if (types[0] === "array") return (value ?? []).map((item) => withRequiredKeys(items, item));
  if (types[0] !== "object") return value ?? { string: "", number: 0, integer: 0, boolean: false }[types[0]];
  const filled = required.map((key) => [key, withRequiredKeys(properties[key], value?.[key])]);
  return { ...value, ...Object.fromEntries(filled) };
}
