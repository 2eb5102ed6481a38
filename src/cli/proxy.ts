import { proxySettings } from "../github/proxy-settings.ts";

/** Makes `fetch`, and so every request to GitHub, follow the proxy variables. By itself, Node ignores them. */
export async function useProxy(env: NodeJS.ProcessEnv): Promise<void> {
  const settings = proxySettings(env);
  if (!settings) return;
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import("undici");
  const { http_proxy: httpProxy, https_proxy: httpsProxy, no_proxy: noProxy } = settings;
  setGlobalDispatcher(new EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy }));
}
