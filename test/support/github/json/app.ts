import type { App, Org } from "../model/state.ts";
import { API, LONG_AGO, links, nodeId, userJson, WEB } from "./user.ts";

const DATES = { created_at: LONG_AGO, updated_at: LONG_AGO };

export function appJson({ id, slug, permissions, events }: App) {
  return {
    id,
    slug,
    node_id: nodeId("App", id),
    name: slug,
    description: null,
    owner: userJson({ id, login: `${slug}-owner`, type: "Organization", deleted: false }),
    external_url: `${WEB}/apps/${slug}`,
    html_url: `${WEB}/apps/${slug}`,
    permissions,
    events,
    ...DATES,
  };
}

export function installationJson(app: App, { account, installationId: id, appPermissions }: Org) {
  return {
    id,
    app_id: app.id,
    app_slug: app.slug,
    // The schema asks for a user's fields and an enterprise's at once.
    account: { ...userJson(account), name: account.login, slug: account.login, ...DATES },
    target_id: account.id,
    target_type: account.type,
    repository_selection: "all",
    permissions: appPermissions,
    events: app.events,
    single_file_name: null,
    suspended_by: null,
    suspended_at: null,
    html_url: `${WEB}/settings/installations/${id}`,
    ...links(`${API}/app/installations/${id}`, "access_tokens repositories"),
    ...DATES,
  };
}
