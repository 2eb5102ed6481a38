import type { Octokit } from "@octokit/core";
import * as z from "zod";
import { GitHubError, withRetries } from "./retry.ts";

const TIMEOUT_MS = 30_000;

/** Fields that lead to another repository, which the token may not see. */
const OPTIONAL = /^optional$|\.headRepository$|\.closingIssuesReferences\.nodes\.\d+$/;

const lacksOptional = z.object({
  data: z.looseObject({}),
  errors: z.array(
    z.object({
      type: z.enum(["NOT_FOUND", "FORBIDDEN"]),
      path: z.array(z.unknown()).refine((path) => OPTIONAL.test(path.join("."))),
    }),
  ),
});

type Params = Readonly<Record<string, unknown>>;
export type Client = Pick<Octokit, "request" | "graphql">;

export interface Page<T> {
  readonly items: T;
  /** The address of the next page, to `GET`. */
  readonly next: string | undefined;
}

/** GitHub's API for one repository. Every reply is checked against a schema, and every failure is a GitHubError. */
export class Repo {
  readonly owner: string;
  readonly name: string;
  readonly #client: Client;

  constructor(client: Client, fullName: string) {
    [this.owner = "", this.name = ""] = fullName.split("/");
    this.#client = client;
  }

  get fullName(): string {
    return `${this.owner}/${this.name}`;
  }

  /** Another repository, with the same credentials. */
  other(fullName: string): Repo {
    return new Repo(this.#client, fullName);
  }

  async rest<T>(route: string, params: Params, schema: z.ZodType<T>): Promise<T> {
    return (await this.page(route, params, schema)).items;
  }

  async page<T>(route: string, params: Params, schema: z.ZodType<T>): Promise<Page<T>> {
    const here = route.includes("{owner}") ? { owner: this.owner, repo: this.name } : {};
    const values: Params = { ...here, ...params };
    return withRetries(
      route.replace(/\{(\w+)\}/g, (whole, name: string) => String(values[name] ?? whole)),
      async () => {
        const { data, headers } = await limited((request) => this.#client.request(route, { ...values, request }));
        return { items: schema.parse(data), next: /<([^<>]+)>; rel="next"/.exec(headers.link ?? "")?.[1] };
      },
    );
  }

  async all<T>(route: string, params: Params, schema: z.ZodType<T[]>): Promise<T[]> {
    let page = await this.page(route, { ...params, per_page: 100 }, schema);
    const items = page.items;
    while (page.next) {
      page = await this.page(`GET ${page.next}`, {}, schema);
      items.push(...page.items);
    }
    return items;
  }

  /** The query gets `$owner` and `$name`. A top field aliased `optional` is null where GitHub will not show it. */
  async graphql<T>(query: string, variables: Params, schema: z.ZodType<T>): Promise<T> {
    return withRetries(`Reading ${this.fullName}`, async () =>
      schema.parse(
        await limited((request) =>
          this.#client.graphql(query, { owner: this.owner, name: this.name, ...variables, request }),
        ).catch((error: unknown) => lacksOptional.safeParse(error).data?.data ?? Promise.reject(error)),
      ),
    );
  }
}

/** `AbortSignal.timeout` would keep each finished request in memory until its time was up. */
async function limited<T>(send: (request: { signal: AbortSignal }) => Promise<T>): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new DOMException("GitHub did not answer in time", "TimeoutError")),
    TIMEOUT_MS,
  );
  try {
    return await send({ signal: deadline.signal });
  } finally {
    clearTimeout(timer);
  }
}

/** Null where GitHub answers with one of these statuses. A rate limit is no such answer. */
export async function nullOnStatus<T>(statuses: readonly number[], request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof GitHubError && error.status !== undefined && statuses.includes(error.status)) return null;
    throw error;
  }
}
