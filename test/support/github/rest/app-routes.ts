import { requireAppJwt, tokenOf } from "../http/authenticate.ts";
import type { Reply } from "../http/exchange.ts";
import { appJson, installationJson } from "../json/app.ts";
import { repoJson } from "../json/repo.ts";
import { covers, reaches } from "../model/access.ts";
import { botLogin } from "../model/apps.ts";
import { found, Refusal } from "../model/refusal.ts";
import type { Permissions } from "../model/state.ts";
import { iso } from "../model/world.ts";
import { listPage, PAGED, page } from "./paging.ts";
import { type Call, ok, type Route, signedIn } from "./route.ts";

const HOUR = 3600;

function asApp(name: string, answer: Route["answer"], query?: string[]): Route {
  return {
    name,
    query,
    answer(call) {
      requireAppJwt(call.world, call);
      return answer(call);
    },
  };
}

export const appRoutes: Route[] = [
  asApp("GET /app", ({ world }) => ok(appJson(world.app))),
  asApp(
    "GET /app/installations",
    (call) => listPage(call, [...call.world.orgs.values()], (org) => installationJson(call.world.app, org)),
    PAGED,
  ),
  asApp("GET /repos/{owner}/{repo}/installation", ({ world, param }) => {
    const name = `${param("owner")}/${param("repo")}`.toLowerCase();
    return ok(installationJson(world.app, found(world.repos.find((repo) => repo.fullName.toLowerCase() === name)).org));
  }),
  asApp("POST /app/installations/{installation_id}/access_tokens", mintToken),
  // Tests deliver webhooks themselves, so GitHub's log of deliveries is empty.
  asApp("GET /app/hook/deliveries", () => ok([]), ["per_page", "cursor"]),
  {
    name: "GET /installation/repositories",
    query: PAGED,
    answer(call) {
      const token = signedIn(tokenOf(call.world, call));
      if (!token.app) throw new Refusal(403, "You must authenticate with an installation access token");
      const repos = call.world.repos.filter((repo) => reaches(token, repo));
      return page(call, repos, (shown) => ({
        total_count: repos.length,
        repositories: shown.map((it) => repoJson(it)),
      }));
    },
  },
];

function mintToken({ world, param, body }: Call): Reply {
  const org = found([...world.orgs.values()].find((it) => it.installationId === Number(param("installation_id"))));
  const asked = body as { permissions?: Permissions; repositories?: string[]; repository_ids?: number[] };
  const { permissions = org.appPermissions, repositories = [], repository_ids = [] } = asked;
  if (Object.entries(permissions).some(([name, level]) => !covers(org.appPermissions[name], level))) {
    throw new Refusal(422, "The permissions requested are not granted to this installation.");
  }
  const repos = [...repositories, ...repository_ids].map((key) => {
    const repo = world.repos.find((it) => it.org === org && (it.name === key || it.id === key));
    if (!repo) throw new Refusal(422, `The installation cannot reach the repository ${key}.`);
    return repo;
  });
  const account = world.accounts.named(botLogin(world.app));
  const token = world.issueToken({ account, app: world.app, org, permissions, ...(repos.length > 0 && { repos }) });
  // The client judges expiry by the real clock.
  const expires_at = iso(Math.floor(Date.now() / 1000) + HOUR);
  return {
    status: 201,
    body: { token, expires_at, permissions, repository_selection: repos.length > 0 ? "selected" : "all" },
  };
}
