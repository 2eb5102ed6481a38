// Calls Octokit's endpoint methods and checks GitHub's replies with zod. The `retryPolicy` plugin runs the check, so
// that a malformed reply, such as a proxy's HTML page, is retried like any other temporary failure.
import type { Octokit } from "@octokit/rest";
import type * as z from "zod";
import type { Client } from "./connect.ts";

/** One of `octokit.rest`'s methods, such as `octokit.rest.pulls.get`. */
type EndpointMethod<Params> = (params?: Params) => Promise<{ data: unknown }>;
type ListMethod<Params> = EndpointMethod<Params> & { endpoint: unknown };

function withSchema<Params extends object>(params: Params, schema: z.ZodType): Params {
  return { ...params, request: { parseReply: (data: unknown) => schema.parse(data) } };
}

/** Sends one request, and returns the reply's body as `schema` parses it. @throws GitHubError */
export async function readReply<Params extends object, T>(
  method: EndpointMethod<Params>,
  params: NoInfer<Params>,
  schema: z.ZodType<T>,
): Promise<T> {
  return (await method(withSchema(params, schema))).data as T;
}

/** Every item of a paginated list. `schema` turns the body of one page into its items. @throws GitHubError */
export async function readAllPages<Params extends object, T>(
  octokit: Client,
  method: ListMethod<Params>,
  params: NoInfer<Params>,
  schema: z.ZodType<T[]>,
): Promise<T[]> {
  const all: T[] = [];
  for await (const { items } of eachPage(octokit, method, params, schema)) all.push(...items);
  return all;
}

/** Like `readAllPages`, but requests each page only when the caller asks for it. */
export async function* eachPage<Params extends object, T>(
  octokit: Client,
  method: ListMethod<Params>,
  params: NoInfer<Params>,
  schema: z.ZodType<T[]>,
): AsyncGenerator<{ items: T[]; isLast: boolean }, void> {
  let failure: unknown;
  // The paginator drops request options, so each page's request gets the schema here. `method.defaults` will not do:
  // the App's request for an installation token would inherit the schema.
  const requestPage = (page: Params): Promise<unknown> =>
    method(withSchema(page, schema)).catch((error: unknown) => {
      failure = error;
      throw error;
    });
  const route = Object.assign(requestPage, { endpoint: method.endpoint }) as Octokit["request"];
  for await (const { data, headers } of octokit.paginate.iterator(route, { ...params, per_page: 100 } as never)) {
    // The paginator turns a 409 into an empty page. The gate must not take a list that it could not read for empty.
    if (failure) throw failure;
    yield { items: data as T[], isLast: !headers.link?.includes('rel="next"') };
  }
}
