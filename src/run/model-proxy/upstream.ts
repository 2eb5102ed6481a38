import { once } from "node:events";
import { readFileSync } from "node:fs";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { authority, urlEndpoint } from "../../config/hosts.ts";
import { isFile } from "../agents/locate.ts";
import { pickVariables } from "../agents/variables.ts";
import { outerProxyFor } from "../network/outer-proxy.ts";
import type { ModelRequest } from "./admit.ts";

/** The agent CLIs trust these too, and Node by itself does not. */
const CA_VARIABLES = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];
const SYSTEM_CA_FILES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"];

/** The connections to the providers, directly or through the proxy that `HTTPS_PROXY` and `NO_PROXY` choose. */
export class Upstream {
  readonly #env: NodeJS.ProcessEnv;
  readonly #agents = new Map<string, http.Agent>();
  #trust: SecureContext | undefined;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  /** Resolves with the reply's head. It follows no redirect. */
  async send({ url, headers, body }: ModelRequest, signal: AbortSignal): Promise<IncomingMessage> {
    const options = { method: "POST", headers, signal, agent: this.#agentFor(url) };
    const request =
      url.protocol === "https:" ? https.request(url, { ...options, ...this.#tls() }) : http.request(url, options);
    // An error after the head also ends the reply's stream, and is handled there.
    const [reply] = await once(request.on("error", () => {}).end(body), "response");
    return reply;
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #agentFor(url: URL): http.Agent {
    const agent = this.#agents.get(url.origin) ?? this.#newAgent(url);
    this.#agents.set(url.origin, agent);
    return agent;
  }

  #newAgent(url: URL): http.Agent {
    const isSecure = url.protocol === "https:";
    const target = urlEndpoint(url.href);
    const proxy = target && outerProxyFor(proxySettings(this.#env, url), target);
    if (!proxy) return new (isSecure ? https : http).Agent({ keepAlive: true });
    const address = `${proxy.tls ? "https" : "http"}://${authority(proxy)}`;
    const options = { keepAlive: true, headers: proxy.headers, ...(proxy.tls && this.#tls()) };
    return isSecure ? new HttpsProxyAgent(address, options) : new HttpProxyAgent(address, options);
  }

  #tls(): { secureContext: SecureContext } {
    if (!this.#trust) {
      const files = [...Object.values(pickVariables(this.#env, CA_VARIABLES)), ...SYSTEM_CA_FILES].filter(isFile);
      this.#trust = createSecureContext({ ca: [...rootCertificates, ...files.map((path) => readFileSync(path))] });
    }
    return { secureContext: this.#trust };
  }
}

/** The URL's scheme chooses the variable, whatever its port. A proxy that is set only for npm is not for models. */
function proxySettings(env: NodeJS.ProcessEnv, { protocol }: URL): NodeJS.ProcessEnv {
  const names = [`${protocol.slice(0, -1)}_proxy`, "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  return { ...pickVariables(env, ["NO_PROXY"]), ALL_PROXY: names.map((name) => env[name]).find(Boolean) };
}
