import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import formats from "ajv-formats";

type Schema = Record<string, unknown>;
type Content = { content?: { "application/json"?: { schema: Schema } } };
type Parameter = { $ref?: string; name: string; required?: boolean; schema: Schema };
type Operation = { parameters?: Parameter[]; requestBody?: Content; responses: Record<string, Content> };
type Description = {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema>; parameters: Record<string, Parameter> };
};

// Compiling costs far more than checking, so each schema is compiled on first use, and as cheaply as ajv allows.
const options = {
  strict: false,
  validateSchema: false,
  inlineRefs: false,
  logger: false,
  code: { optimize: false },
} as const;
const json = formats.default(new Ajv(options));
const strings = formats.default(new Ajv({ ...options, coerceTypes: true }));
const validators = new Map<string, ValidateFunction>();
const adopted = new Set<string>();
let loaded: Description | undefined;

/** How the path and query parameters break GitHub's description of a route such as `GET /app`. */
export function parameterErrors(route: string, values: Record<string, string>): ErrorObject[] {
  return errorsOf(strings, `${route} parameters`, { ...values }, () => {
    const parameters = (operation(route).parameters ?? []).map((parameter) =>
      parameter.$ref ? (description().components.parameters[lastPart(parameter.$ref)] ?? parameter) : parameter,
    );
    return {
      properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
      required: parameters.filter(({ required }) => required).map(({ name }) => name),
      additionalProperties: false,
    };
  });
}

export function bodyErrors(route: string, body: unknown): ErrorObject[] {
  return errorsOf(json, `${route} body`, body, () => schemaOf(operation(route).requestBody) ?? { maxProperties: 0 });
}

export function replyErrors(route: string, status: number, body: unknown): ErrorObject[] {
  return errorsOf(json, `${route} ${status}`, body ?? null, () => {
    const response = operation(route).responses[status];
    if (!response) throw new Error(`GitHub never answers ${route} with ${status}`);
    return schemaOf(response) ?? { type: "null" };
  });
}

export const describeErrors = (errors: ErrorObject[]): string => json.errorsText(errors.slice(0, 8));

function errorsOf(ajv: Ajv, key: string, value: unknown, schema: () => Schema): ErrorObject[] {
  const validate = validators.get(key) ?? ajv.compile(toJsonSchema(schema()) as Schema);
  validators.set(key, validate);
  return validate(value) ? [] : (validate.errors ?? []);
}

/** Rewrites OpenAPI's `nullable`, and hands ajv only the components that are reached. */
function toJsonSchema(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(toJsonSchema);
  if (typeof node !== "object" || node === null) return node;
  const { $ref, nullable, ...rest } = node as Schema;
  const schema =
    typeof $ref === "string"
      ? { $ref: adopt(lastPart($ref)) }
      : Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, toJsonSchema(value)]));
  return nullable === true ? { anyOf: [schema, { type: "null" }] } : schema;
}

function adopt(name: string): string {
  if (!adopted.has(name)) {
    adopted.add(name);
    const schema = toJsonSchema(description().components.schemas[name]) as Schema;
    for (const ajv of [json, strings]) ajv.addSchema(schema, name);
  }
  return name;
}

function operation(route: string): Operation {
  const [method = "", path = ""] = route.split(" ");
  const described = description().paths[path]?.[method.toLowerCase()];
  if (!described) throw new Error(`GitHub has no route ${route}`);
  return described;
}

function description(): Description {
  const file = "@octokit/openapi/generated/api.github.com.json";
  loaded ??= JSON.parse(readFileSync(createRequire(import.meta.url).resolve(file), "utf8")) as Description;
  return loaded;
}

const lastPart = (ref: string) => ref.slice(ref.lastIndexOf("/") + 1);
const schemaOf = (holder?: Content) => holder?.content?.["application/json"]?.schema;
