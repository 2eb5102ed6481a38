import * as z from "zod";
import type { Writer } from "../gate/facts.ts";
import type { Login } from "../primitives.ts";
import { eachPage, readAllPages, readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";
import { user } from "./schemas.ts";

/**
 * `admin`, `write`, `read` or `none`. GitHub maps `maintain`, `triage` and custom roles to these.
 * Null for an unknown account.
 */
export function readPermission({ octokit, params }: Repo, username: Login): Promise<string | null> {
  const schema = z.object({ permission: z.string() }).transform(({ permission }) => permission);
  return nullOnStatus(
    [404],
    readReply(octokit.rest.repos.getCollaboratorPermissionLevel, { ...params, username }, schema),
  );
}

const collaborator = z.object({
  login: z.string(),
  permissions: z.object({ push: z.boolean(), admin: z.boolean() }),
});

/** Everyone with write access. Null if the token may not list the collaborators, or they fill more than one page. */
export async function readWriters({ octokit, params }: Repo): Promise<Writer[] | null> {
  const pages = eachPage(octokit, octokit.rest.repos.listCollaborators, params, z.array(collaborator));
  const page = (await nullOnStatus([403, 404], pages.next()))?.value;
  if (!page?.isLast) return null;
  return page.items.flatMap(({ login, permissions: { push, admin } }) => (push ? [{ login, admin }] : []));
}

/** The members of `org/team` and of its child teams. Null if there is no such team, or the token may not read teams. */
export async function readTeamMembers({ octokit }: Repo, team: string): Promise<Login[] | null> {
  const [org = "", team_slug = ""] = team.toLowerCase().split("/");
  const members = await nullOnStatus(
    [403, 404],
    readAllPages(octokit, octokit.rest.teams.listMembersInOrg, { org, team_slug }, z.array(user)),
  );
  return members?.filter((login) => login !== null) ?? null;
}
