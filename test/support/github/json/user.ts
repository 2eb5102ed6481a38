import { type Account, GHOST } from "../model/accounts.ts";

// Links inside replies are never followed, so they name a domain that cannot resolve.
export const WEB = "https://github.invalid";
export const API = "https://api.github.invalid";
export const LONG_AGO = "2020-01-01T00:00:00Z";

export const nodeId = (type: string, id: number | string): string => Buffer.from(`${type}:${id}`).toString("base64url");

/** `{ followers_url: "<url>/followers", ... }` */
export function links(url: string, names: string): Record<string, string> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${url}/${name}`]));
}

export function userJson(account: Account) {
  const { id, login, type } = account.deleted ? GHOST : account;
  const url = `${API}/users/${encodeURIComponent(login)}`;
  return {
    login,
    id,
    node_id: nodeId(type, id),
    type,
    site_admin: false,
    gravatar_id: "",
    url,
    html_url: `${WEB}/${encodeURIComponent(login)}`,
    ...links(url, "avatar events followers following gists organizations received_events repos starred subscriptions"),
  };
}

export const userOrNull = (account?: Account) => (account && !account.deleted ? userJson(account) : null);
