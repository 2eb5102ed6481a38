// Schemas for values that many of GitHub's replies share: times, accounts and GraphQL's paginated lists.
import * as z from "zod";
import type { Login } from "../primitives.ts";

export const time = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));

/**
 * Gives an account the same login in both APIs. GraphQL leaves `[bot]` off, and REST calls Copilot's agent `Copilot`.
 * Null for `ghost`, which GitHub shows in place of a deleted account.
 */
function normalizeLogin(login: string, type: string): Login | null {
  if (login === "ghost") return null;
  if (login === "Copilot") return "copilot-swe-agent[bot]";
  return type === "User" || login.endsWith("[bot]") ? login : `${login}[bot]`;
}

export const ACTOR = "{ __typename login }";

/** An account in a GraphQL reply, asked for with `ACTOR`. */
export const actor = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((account) => account && normalizeLogin(account.login, account.__typename));

/** An account in a REST reply. */
export const user = z
  .object({ type: z.string(), login: z.string() })
  .nullish()
  .transform((account) => (account ? normalizeLogin(account.login, account.type) : null));

export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

export interface Connection<T> {
  readonly nodes: T[];
  readonly pageInfo: { readonly hasNextPage: boolean; readonly endCursor: string | null };
}

export function connection<T>(node: z.ZodType<T>): z.ZodType<Connection<T>> {
  return z.object({
    nodes: z.array(node),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  });
}

/** A connection's nodes, with those of all later pages. */
export async function allNodes<T>(
  first: Connection<T>,
  readPageAfter: (cursor: string) => Promise<Connection<T>>,
): Promise<T[]> {
  const nodes = [...first.nodes];
  for (let page = first; page.pageInfo.hasNextPage && page.pageInfo.endCursor !== null; ) {
    page = await readPageAfter(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes;
}
