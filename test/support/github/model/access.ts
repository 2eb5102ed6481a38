import type { Account } from "./accounts.ts";
import { found, Refusal } from "./refusal.ts";
import type { App, Org, Permissions, Remote, RepoState, Role } from "./state.ts";
import type { World } from "./world.ts";

/** An installation's token has an App, an organisation and permissions. A person's has the rights of their role. */
export type Token = {
  account: Account;
  app?: App;
  org?: Org;
  repos?: RepoState[];
  permissions?: Permissions;
};
export type Level = "read" | "write";

const LEVELS = ["read", "write", "admin"];

export const covers = (held: string | undefined, wanted: string): boolean =>
  LEVELS.indexOf(held ?? "") >= LEVELS.indexOf(wanted);

export function roleOf(repo: RepoState, account: Account): Role {
  const role = account.deleted ? "none" : (repo.roles.get(account) ?? "none");
  return role === "none" && repo.isPublic ? "read" : role;
}

export const canPush = (repo: RepoState, account: Account): boolean =>
  ["write", "maintain", "admin"].includes(roleOf(repo, account));

export function reaches(token: Token, repo: RepoState): boolean {
  if (!token.app) return roleOf(repo, token.account) !== "none";
  return token.org === repo.org && (token.repos?.includes(repo) ?? true);
}

/** Answers 404 for a repository that the token may not see, as GitHub does. A fork is as visible as its parent. */
export function visibleRepo(world: World, token: Token | undefined, name: string): { repo: RepoState; remote: Remote } {
  const named = (remote: Remote) => remote.fullName.toLowerCase() === name.toLowerCase();
  const repo = world.repos.findLast((candidate) => [candidate, ...candidate.forks].some(named));
  const visible = found(repo && (repo.isPublic || (token && reaches(token, repo))) ? repo : undefined);
  return { repo: visible, remote: visible.forks.find(named) ?? visible };
}

export function requirePermission(token: Token | undefined, repo: RepoState, permission: string, level: Level): void {
  if (level === "read" && (repo.isPublic || permission === "metadata")) return;
  if (!token) throw new Refusal(401, "Requires authentication");
  if (token.app) {
    if (reaches(token, repo) && covers(token.permissions?.[permission], level)) return;
    throw new Refusal(403, "Resource not accessible by integration");
  }
  if (level === "read" || ["issues", "pull_requests"].includes(permission)) return;
  if (permission === "checks") throw new Refusal(403, "You must authenticate via a GitHub App.");
  if (!canPush(repo, token.account)) throw new Refusal(403, "Resource not accessible by personal access token");
}
