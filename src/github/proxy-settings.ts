import { urlEndpoint } from "../config/hosts.ts";

export interface ProxySettings {
  readonly http_proxy: string;
  readonly https_proxy: string;
  readonly no_proxy: string;
}

/**
 * The proxies for requests to GitHub, or undefined if there is none. As in curl, a name in lower case wins, and
 * `proxy:8080` means `http://proxy:8080`. Any other kind of proxy, such as SOCKS, is ignored.
 */
export function proxySettings(env: NodeJS.ProcessEnv): ProxySettings | undefined {
  const read = (name: string): string => (env[name] || env[name.toUpperCase()] || "").trim();
  const [http_proxy = "", https_proxy = ""] = [read("http_proxy"), read("https_proxy")]
    .map((value) => (value.includes("://") ? value : `http://${value}`))
    .map((url) => (urlEndpoint(url) ? url : ""));
  return http_proxy || https_proxy ? { http_proxy, https_proxy, no_proxy: read("no_proxy") } : undefined;
}
