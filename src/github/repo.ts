import * as z from "zod";
import type { Client } from "./connect.ts";
import { withRetries } from "./retry.ts";

/** Paths in a GraphQL reply that lead to another repository or to a team, which the token may not be allowed to see. */
const OPTIONAL_PATH = /^optional$|\.(?:headRepository|requestedReviewer)$|\.closingIssuesReferences\.nodes\.\d+$/;

/** A GraphQL error whose data can still be used, because only optional fields are missing from it. */
const usableErrorSchema = z.object({
  data: z.looseObject({}),
  errors: z.array(
    z.object({
      type: z.enum(["NOT_FOUND", "FORBIDDEN"]),
      path: z.array(z.unknown()).refine((path) => OPTIONAL_PATH.test(path.join("."))),
    }),
  ),
});

const forbiddenFieldSchema = z.object({
  errors: z.tuple([z.object({ type: z.literal("FORBIDDEN"), path: z.array(z.unknown()) })], z.unknown()),
});

/** GitHub's message does not say which of a query's many fields the token may not read. */
function withField(error: unknown): unknown {
  const path = forbiddenFieldSchema.safeParse(error).data?.errors[0].path;
  if (path && error instanceof Error) error.message += ` (at ${path.join(".")})`;
  return error;
}

/** One page of a list that is read only as far as needed. */
export interface Page<T> {
  readonly items: T;
  /** Reads the next page. Undefined on the last page. */
  readonly next: (() => Promise<Page<T>>) | undefined;
}

/** A repository, and the client that reaches it. Every failed request throws a GitHubError. */
export class Repo {
  readonly owner: string;
  readonly name: string;
  readonly #octokit: Client;

  constructor(octokit: Client, fullName: string) {
    [this.owner = "", this.name = ""] = fullName.split("/");
    this.#octokit = octokit;
  }

  get octokit(): Client {
    return this.#octokit;
  }

  get fullName(): string {
    return `${this.owner}/${this.name}`;
  }

  /** The parameters that name this repository: `octokit.rest.pulls.get({ ...repo.params, pull_number })`. */
  get params(): { owner: string; repo: string } {
    return { owner: this.owner, repo: this.name };
  }

  /** Another repository, with the same credentials. */
  other(fullName: string): Repo {
    return new Repo(this.#octokit, fullName);
  }

  /**
   * Runs a query with the variables `$owner` and `$name` added. A top-level field with the alias `optional` is null,
   * and no error, if the token may not see it.
   */
  async graphql<T>(query: string, variables: Readonly<Record<string, unknown>>, schema: z.ZodType<T>): Promise<T> {
    return withRetries(`Reading ${this.fullName}`, async () =>
      schema.parse(
        await this.#octokit
          .graphql(query, { owner: this.owner, name: this.name, ...variables })
          .catch((error: unknown) => usableErrorSchema.safeParse(error).data?.data ?? Promise.reject(withField(error))),
      ),
    );
  }
}
