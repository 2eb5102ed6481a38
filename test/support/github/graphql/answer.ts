import { readFileSync } from "node:fs";
import {
  buildClientSchema,
  type DocumentNode,
  executeSync,
  GraphQLError,
  type GraphQLFieldResolver,
  type GraphQLSchema,
  parse,
  validate,
} from "graphql";
import { tokenOf } from "../http/authenticate.ts";
import type { ApiRequest, Reply } from "../http/exchange.ts";
import { Refusal } from "../model/refusal.ts";
import type { World } from "../model/world.ts";
import { signedIn } from "../rest/route.ts";
import { checkLimits } from "./limits.ts";
import { queryRoot } from "./repository.ts";

const SCHEMA_FILE = new URL("../../../../node_modules/@octokit/graphql-schema/schema.json", import.meta.url);
const ERROR_TYPES: Record<number, string> = { 403: "FORBIDDEN", 404: "NOT_FOUND" };
const documents = new Map<string, DocumentNode>();
let schema: GraphQLSchema | undefined;

/** As on GitHub, errors come in a reply with status 200. Any error but a `Refusal` also fails the test file. */
export function answerGraphql(world: World, request: ApiRequest): Reply {
  const token = signedIn(tokenOf(world, request));
  const { query, variables = {} } = request.body as { query: string; variables?: Record<string, unknown> };
  const describe = ({ message, path, locations, originalError: cause }: GraphQLError) => {
    if (cause instanceof Refusal) return { type: ERROR_TYPES[cause.status], message, path, locations };
    world.problems.push(`GraphQL: ${message}`);
    return { message, path, locations };
  };
  try {
    schema ??= buildClientSchema(JSON.parse(readFileSync(SCHEMA_FILE, "utf8")), { assumeValid: true });
    const document = validDocument(schema, query);
    checkLimits(document, variables);
    const rootValue = queryRoot(world, token);
    const { data, errors } = executeSync({ schema, document, rootValue, variableValues: variables, fieldResolver });
    return { status: 200, body: { data, errors: errors?.map(describe) } };
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    return { status: 200, body: { errors: [describe(error)] } };
  }
}

function validDocument(against: GraphQLSchema, query: string): DocumentNode {
  const known = documents.get(query);
  if (known) return known;
  const document = parse(query);
  const [error] = validate(against, document);
  if (error) throw error;
  documents.set(query, document);
  return document;
}

/** A field that we lack is an error, and so is an argument that its resolver never looked at. */
const fieldResolver: GraphQLFieldResolver<Record<string, unknown>, unknown> = (source, args, _context, info) => {
  const name = `${info.parentType.name}.${info.fieldName}`;
  const field = source[info.fieldName];
  if (field === undefined) throw new Error(`${name} is not implemented`);
  const read = new Set<string | symbol>();
  const watched = new Proxy(args, { get: (target, key) => read.add(key) && target[key] });
  const value = typeof field === "function" ? field(watched) : field;
  const ignored = info.fieldNodes[0]?.arguments?.find((argument) => !read.has(argument.name.value));
  if (ignored) throw new Error(`${name}(${ignored.name.value}) is not implemented`);
  return value;
};
