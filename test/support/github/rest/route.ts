import { tokenOf } from "../http/authenticate.ts";
import type { ApiRequest, Reply } from "../http/exchange.ts";
import { requirePermission, type Token, visibleRepo } from "../model/access.ts";
import { Refusal } from "../model/refusal.ts";
import type { Remote, RepoState } from "../model/state.ts";
import type { World } from "../model/world.ts";

export type Call = ApiRequest & { world: World; param: (name: string) => string };
export type RepoCall = Call & { repo: RepoState; remote: Remote; token?: Token };

/** `name` is as in GitHub's OpenAPI description. A query parameter that `query` does not list fails the test file. */
export type Route = { name: string; query?: string[]; answer: (call: Call) => Reply };

export const ok = (body: unknown): Reply => ({ status: 200, body });

type RepoRoute = { needs: string | undefined; query?: string[]; onForks?: boolean };

/** A route below /repos/{owner}/{repo}. It needs the permission to read for a GET, and to write for the rest. */
export function repoRoute(
  name: string,
  { needs, query, onForks }: RepoRoute,
  answer: (call: RepoCall) => Reply,
): Route {
  const [method, path = ""] = name.split(" ");
  return {
    name: `${method} /repos/{owner}/{repo}${path}`,
    query,
    answer(call) {
      const token = tokenOf(call.world, call);
      const { repo, remote } = visibleRepo(call.world, token, `${call.param("owner")}/${call.param("repo")}`);
      if (needs) requirePermission(token, repo, needs, method === "GET" ? "read" : "write");
      if (remote !== repo && method !== "GET") throw new Refusal(403, "Resource not accessible by integration");
      if (remote !== repo && !onForks) throw new Error("this route is not implemented for forks");
      return answer({ ...call, repo, remote, token });
    },
  };
}

export function signedIn(token: Token | undefined): Token {
  if (!token) throw new Refusal(401, "Requires authentication");
  return token;
}
