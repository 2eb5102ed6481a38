import { tokenOf } from "../http/authenticate.ts";
import { userJson } from "../json/user.ts";
import { canPush, covers, reaches, roleOf } from "../model/access.ts";
import type { Account } from "../model/accounts.ts";
import { found, Refusal } from "../model/refusal.ts";
import type { Org } from "../model/state.ts";
import { listPage, PAGED } from "./paging.ts";
import { ok, type Route, repoRoute, signedIn } from "./route.ts";

const FOLDED: Record<string, string> = { maintain: "write", triage: "read" };

export const peopleRoutes: Route[] = [
  repoRoute("GET /collaborators", { needs: "metadata", query: PAGED }, (call) => {
    const { repo, token } = call;
    const { app, account } = signedIn(token);
    if (!app && !canPush(repo, account))
      throw new Refusal(403, "Must have push access to view repository collaborators.");
    const collaborators = [...repo.roles].filter(([{ deleted }, role]) => !deleted && role !== "none");
    return listPage(call, collaborators, ([person, role]) => ({
      ...userJson(person),
      role_name: role,
      permissions: { pull: true, push: canPush(repo, person), admin: role === "admin" },
    }));
  }),
  repoRoute("GET /collaborators/{username}/permission", { needs: "metadata" }, ({ world, repo, token, param }) => {
    signedIn(token);
    const account = world.accounts.find(param("username"));
    if (!account) throw new Refusal(404, `${param("username")} is not a user`);
    const role = roleOf(repo, account);
    const role_name = role === "none" ? "" : role;
    return ok({ permission: FOLDED[role] ?? role, role_name, user: { ...userJson(account), role_name } });
  }),
  {
    name: "GET /orgs/{org}/teams/{team_slug}/members",
    query: PAGED,
    answer(call) {
      const { world, param } = call;
      const token = signedIn(tokenOf(world, call));
      const org = found(world.orgs.get(param("org").toLowerCase()));
      const isOurApp = token.app === world.app && token.org === org;
      const isMember = !token.app && world.repos.some((repo) => repo.org === org && reaches(token, repo));
      if (!isOurApp && !isMember) throw new Refusal(404, "Not Found");
      if (isOurApp && !covers(token.permissions?.members, "read")) {
        throw new Refusal(403, "Resource not accessible by integration");
      }
      return listPage(call, [...new Set(membersOf(org, param("team_slug").toLowerCase()))], userJson);
    },
  },
];

function membersOf(org: Org, slug: string): Account[] {
  const { members, children } = found(org.teams.get(slug));
  return [...members.filter(({ deleted }) => !deleted), ...children.flatMap((child) => membersOf(org, child))];
}
