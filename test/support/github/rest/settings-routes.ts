import { execFileSync } from "node:child_process";
import { labelJson } from "../json/issue.ts";
import { apiUrl, webUrl } from "../json/repo.ts";
import { LONG_AGO, nodeId } from "../json/user.ts";
import { canPush } from "../model/access.ts";
import { tipOf } from "../model/branches.ts";
import { found, Refusal } from "../model/refusal.ts";
import { type Store, settingsOf } from "../model/settings.ts";
import { listPage, PAGED, page } from "./paging.ts";
import { ok, type RepoCall, type Route, repoRoute, signedIn } from "./route.ts";
import { requireAdmin, ruleRoutes } from "./rule-routes.ts";

const DATES = { created_at: LONG_AGO, updated_at: LONG_AGO };
const ENVIRONMENT = "GET /environments/{environment_name}";

const environmentOf = ({ repo, param }: RepoCall) => found(settingsOf(repo).environments[param("environment_name")]);
const counted = (call: RepoCall, key: string, items: unknown[]) =>
  page(call, items, (shown) => ({ total_count: items.length, [key]: shown }));

/** Secrets and variables are open to collaborators, and to an App with the permission. */
function storeRoutes(prefix: string, storeOf: (call: RepoCall) => Store, permission?: string): Route[] {
  const route = (key: string, itemsOf: (store: Store) => unknown[]) =>
    repoRoute(`${prefix}${key}`, { needs: undefined, query: PAGED }, (call) => {
      const { app, account } = signedIn(call.token);
      if (app || !canPush(call.repo, account)) requireAdmin(call, permission ?? key);
      return counted(call, key, itemsOf(storeOf(call)));
    });
  return [
    route("secrets", ({ secrets = [] }) => secrets.map((name) => ({ name, ...DATES }))),
    route("variables", ({ variables = {} }) =>
      Object.entries(variables).map(([name, value]) => ({ name, value, ...DATES })),
    ),
  ];
}

export const settingsRoutes: Route[] = [
  ...ruleRoutes,
  repoRoute("GET /labels", { needs: "issues", query: PAGED }, (call) =>
    listPage(call, settingsOf(call.repo).labels, (name) => labelJson(call.repo, name)),
  ),
  repoRoute("POST /labels", { needs: "issues" }, ({ repo, token, body }) => {
    const { app, account } = signedIn(token);
    if (!app && !canPush(repo, account)) throw new Refusal(404, "Not Found");
    const { name, color, description = "" } = body as { name: string; color: string; description?: string };
    const { labels } = settingsOf(repo);
    const taken = labels.some((it) => it.toLowerCase() === name.toLowerCase());
    if (taken || !/^[0-9a-f]{6}$/i.test(color) || description.length > 100) throw new Refusal(422, "Validation Failed");
    labels.push(name);
    return { status: 201, body: { ...labelJson(repo, name), color, description } };
  }),
  ...storeRoutes("GET /actions/", ({ repo }) => settingsOf(repo).repository),
  ...storeRoutes("GET /actions/organization-", ({ repo }) => settingsOf(repo).organisation),
  ...storeRoutes(`${ENVIRONMENT}/`, environmentOf, "environments"),
  repoRoute(ENVIRONMENT, { needs: "actions" }, (call) => {
    const { branches } = environmentOf(call);
    const name = call.param("environment_name");
    const policy = { protected_branches: branches === "protected", custom_branch_policies: branches !== "protected" };
    const urls = { url: `${apiUrl(call.repo)}/environments/${name}`, html_url: `${webUrl(call.repo)}/deployments` };
    const deployment_branch_policy = branches ? policy : null;
    return ok({ id: 1, node_id: nodeId("Environment", 1), name, ...urls, ...DATES, deployment_branch_policy });
  }),
  repoRoute(`${ENVIRONMENT}/deployment-branch-policies`, { needs: "actions", query: PAGED }, (call) => {
    const { branches } = environmentOf(call);
    return counted(call, "branch_policies", found(Array.isArray(branches) ? branches : undefined));
  }),
  repoRoute("GET /actions/permissions", { needs: undefined }, (call) => {
    requireAdmin(call);
    return ok(settingsOf(call.repo).actions);
  }),
  repoRoute("GET /actions/permissions/workflow", { needs: undefined }, (call) => {
    requireAdmin(call);
    const can_approve_pull_request_reviews = settingsOf(call.repo).mayOpenPulls;
    return ok({ default_workflow_permissions: "read", can_approve_pull_request_reviews });
  }),
  repoRoute("GET /actions/workflows", { needs: "actions", query: PAGED }, (call) => {
    const { repo } = call;
    const args = ["--git-dir", repo.git.dir, "ls-tree", "--name-only", tipOf(repo, "main"), ".github/workflows/"];
    const paths = execFileSync("git", args, { encoding: "utf8" }).split("\n").filter(Boolean);
    const workflows = paths.map((path, id) => {
      const state = settingsOf(repo).disabledWorkflows.includes(path) ? "disabled_inactivity" : "active";
      const url = `${apiUrl(repo)}/actions/workflows/${id}`;
      const urls = { url, html_url: `${webUrl(repo)}/blob/main/${path}`, badge_url: `${url}/badge.svg` };
      return { id, node_id: nodeId("Workflow", id), name: path, path, state, ...urls, ...DATES };
    });
    return counted(call, "workflows", workflows);
  }),
];
