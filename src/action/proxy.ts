import http from "node:http";
import { type ProxySettings, proxySettings } from "../github/proxy-settings.ts";

/** The Action runs on Node 24, which has this function from 24.14 on. The project's types are those of Node 20. */
const node24Http: typeof http & { setGlobalProxyFromEnv?: (settings: ProxySettings) => void } = http;

/**
 * Makes `fetch`, and so every request to GitHub, follow the proxy variables. The CLI uses undici for this, which would
 * add 270 kB to the bundle.
 */
export function useProxy(env: NodeJS.ProcessEnv): void {
  const settings = proxySettings(env);
  if (settings) node24Http.setGlobalProxyFromEnv?.(settings);
}
