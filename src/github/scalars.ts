import * as z from "zod";
import type { Login } from "../primitives.ts";

export const time = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));

/** One spelling for an account, whichever API names it: GraphQL leaves `[bot]` off, and REST calls Copilot by a nickname. */
function loginOf(login: string, type: string): Login | null {
  if (login === "ghost") return null;
  if (login === "Copilot") return "copilot-swe-agent[bot]";
  return type === "User" || login.endsWith("[bot]") ? login : `${login}[bot]`;
}

export const ACTOR = "{ __typename login }";

export const actor = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((account) => account && loginOf(account.login, account.__typename));

export const user = z
  .object({ type: z.string(), login: z.string() })
  .nullish()
  .transform((account) => (account ? loginOf(account.login, account.type) : null));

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
  after: (cursor: string) => Promise<Connection<T>>,
): Promise<T[]> {
  const nodes = [...first.nodes];
  for (let page = first; page.pageInfo.hasNextPage && page.pageInfo.endCursor !== null; ) {
    page = await after(page.pageInfo.endCursor);
    nodes.push(...page.nodes);
  }
  return nodes;
}
