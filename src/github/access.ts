import * as z from "zod";
import type { Login } from "../primitives.ts";
import { nullOnStatus, type Repo } from "./repo.ts";
import { user } from "./scalars.ts";

/** `admin`, `write`, `read` or `none`; GitHub folds maintain and custom roles into these. Null for an unknown account. */
export async function permissionOf(repo: Repo, username: Login): Promise<string | null> {
  const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
  return (
    (await nullOnStatus([404], repo.rest(route, { username }, z.object({ permission: z.string() }))))?.permission ??
    null
  );
}

/** The members of `org/team` and of its child teams. Null if there is no such team, or the token may not read teams. */
export async function membersOf(repo: Repo, team: string): Promise<Login[] | null> {
  const [org, team_slug] = team.toLowerCase().split("/");
  const members = await nullOnStatus(
    [403, 404],
    repo.all("GET /orgs/{org}/teams/{team_slug}/members", { org, team_slug }, z.array(user)),
  );
  return members?.filter((login) => login !== null) ?? null;
}
