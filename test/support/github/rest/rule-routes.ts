import { commitJson } from "../json/commit.ts";
import { apiUrl, webUrl } from "../json/repo.ts";
import { requirePermission, roleOf } from "../model/access.ts";
import { inForce, mayBypass } from "../model/push-rules.ts";
import { found, Refusal } from "../model/refusal.ts";
import { type Ruleset, settingsOf } from "../model/settings.ts";
import type { RepoState } from "../model/state.ts";
import { listPage, PAGED } from "./paging.ts";
import { ok, type RepoCall, type Route, repoRoute, signedIn } from "./route.ts";

/** Even a public repository hides its settings. A person needs the role to read them, and an App the permission. */
export function requireAdmin({ token, repo, method }: RepoCall, permission = "administration", status = 403): void {
  const { app, account } = signedIn(token);
  if (app) requirePermission(token, { ...repo, isPublic: false }, permission, method === "GET" ? "read" : "write");
  else if (roleOf(repo, account) !== "admin") {
    throw new Refusal(status, status === 404 ? "Not Found" : "Must have admin rights to Repository.");
  }
}

export const ruleRoutes: Route[] = [
  repoRoute("GET /rulesets", { needs: "metadata", query: PAGED }, (call) =>
    listPage(call, settingsOf(call.repo).rulesets, (ruleset) => summaryJson(call.repo, ruleset)),
  ),
  repoRoute("POST /rulesets", { needs: undefined }, (call) => {
    requireAdmin(call, "administration", 404);
    const ruleset = call.body as Ruleset;
    const { rulesets } = settingsOf(call.repo);
    if (rulesets.some(({ name }) => name === ruleset.name)) throw new Refusal(422, "Name must be unique");
    rulesets.push(ruleset);
    return { status: 201, body: { ...ruleset, ...summaryJson(call.repo, ruleset) } };
  }),
  repoRoute("GET /rulesets/{ruleset_id}", { needs: "metadata" }, ({ repo, token, param }) => {
    const ruleset = found(settingsOf(repo).rulesets[Number(param("ruleset_id")) - 1]);
    const current_user_can_bypass = mayBypass(ruleset, signedIn(token)) ? "always" : "never";
    // Only those who may edit a ruleset see its bypass actors.
    const mayEdit = !token?.app && roleOf(repo, signedIn(token).account) === "admin";
    const bypass = mayEdit && { bypass_actors: ruleset.bypass_actors ?? [] };
    return ok({ ...summaryJson(repo, ruleset), rules: ruleset.rules, current_user_can_bypass, ...bypass });
  }),
  repoRoute("GET /rules/branches/{branch}", { needs: "metadata", query: PAGED }, (call) => {
    const rules = inForce(call.repo, call.param("branch")).flatMap((ruleset) => {
      const { id, source, source_type } = summaryJson(call.repo, ruleset);
      const from = { ruleset_id: id, ruleset_source: source, ruleset_source_type: source_type };
      return (ruleset.rules ?? []).map((rule) => ({ ...rule, ...from }));
    });
    return listPage(call, rules, (rule) => rule);
  }),
  repoRoute("GET /branches/{branch}", { needs: "contents" }, ({ repo, param }) => {
    const name = param("branch");
    const classic = settingsOf(repo).protection[name];
    const self = `${apiUrl(repo)}/branches/${encodeURIComponent(name)}`;
    const enforcement_level = classic?.checks ? "non_admins" : "off";
    return ok({
      name,
      commit: commitJson(repo, found(repo.branches.get(name))),
      _links: { self, html: `${webUrl(repo)}/tree/${encodeURIComponent(name)}` },
      protected: classic !== undefined || inForce(repo, name).length > 0,
      protection: {
        enabled: classic !== undefined,
        required_status_checks: { enforcement_level, ...checksJson(classic?.checks) },
      },
      protection_url: `${self}/protection`,
    });
  }),
  repoRoute("GET /branches/{branch}/protection", { needs: undefined }, (call) => {
    requireAdmin(call, "administration", 404);
    const classic = settingsOf(call.repo).protection[call.param("branch")];
    if (!classic) throw new Refusal(404, "Branch not protected");
    const reviews = { dismiss_stale_reviews: false, require_code_owner_reviews: false };
    return ok({
      ...(classic.checks && { required_status_checks: checksJson(classic.checks) }),
      ...(classic.pullRequest && { required_pull_request_reviews: reviews }),
    });
  }),
];

function summaryJson(repo: RepoState, ruleset: Ruleset) {
  const { name, target = "branch", enforcement } = ruleset;
  const id = settingsOf(repo).rulesets.indexOf(ruleset) + 1;
  return { id, name, target, enforcement, source_type: "Repository", source: repo.fullName };
}

function checksJson(checks: { context: string }[] = []) {
  return { contexts: checks.map(({ context }) => context), checks };
}
