import { requirePermission, type Token } from "../model/access.ts";
import type { RepoState } from "../model/state.ts";

/** A repository as one token sees it. */
export type View = { repo: RepoState; token: Token };

export function mustRead({ repo, token }: View, permission: string): void {
  requirePermission(token, repo, permission, "read");
}
