import { once } from "node:events";
import { readFileSync } from "node:fs";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { isFile } from "../agents/locate.ts";
import { pickVariables } from "../agents/variables.ts";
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
    const proxy = getProxyForUrl(url.href);
    if (!proxy) return new (isSecure ? https : http).Agent({ keepAlive: true });
    const options = { keepAlive: true, ...(proxy.startsWith("https:") && this.#tls()) };
    return isSecure ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
  }

  #tls(): { secureContext: SecureContext } {
    if (!this.#trust) {
      const files = [...Object.values(pickVariables(this.#env, CA_VARIABLES)), ...SYSTEM_CA_FILES].filter(isFile);
      this.#trust = createSecureContext({ ca: [...rootCertificates, ...files.map((path) => readFileSync(path))] });
    }
    return { secureContext: this.#trust };
  }
}
