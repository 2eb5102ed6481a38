import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createWorkspace } from "../agents/workspace.ts";
import { KEYS, listen, provider, proxyFor } from "./provider.ts";

/**
 * Calls the model, then saves all that it can read of its variables, its sandbox's processes and its own folders. It
 * skips installed programs, which are in view if the checkout lies below /tmp, and run to gigabytes.
 */
const SEARCH = `#!/bin/sh
node -e 'fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", body: "{}",
  headers: { "x-api-key": process.env.ANTHROPIC_API_KEY } }).then((reply) => reply.text())'
found=$( (env; cat /proc/*/environ /proc/*/cmdline; find "$HOME" /tmp /var/tmp . -name node_modules -prune -o -name .tools -prune -o -type f -exec cat {} +) 2>/dev/null | tr -d '\\000')
printf %s "$found" > found
echo '{"status":"success"}'
`;

describe.each(["open", { allow: [] }])("an agent that searches for its key, with the network %j", (network) => {
  async function search(command_uses_proxy) {
    const { newExecutor, turn, folder, processOptions } = createWorkspace({ "search.sh": SEARCH });
    const { env, requests } = await provider();
    const run = { runner: "command", command: ["sh", "search.sh"], command_uses_proxy, network };
    const executor = await newExecutor(run, env);
    const reply = await executor.agent(turn());
    const found = readFileSync(join(folder, "found"), "latin1");
    const verifyEnv = (await executor.shell("env", processOptions)).output;
    return { reply, requests, verifyEnv, keysFound: Object.values(KEYS).filter((key) => found.includes(key)) };
  }

  it("reaches its model, and finds none", async () => {
    const { reply, requests, keysFound, verifyEnv } = await search(true);
    expect(reply).toMatchObject({ answer: { status: "success" }, usage: { tokens: 120 } });
    expect(requests).toMatchObject([{ headers: { "x-api-key": KEYS.ANTHROPIC_API_KEY } }]);
    expect(keysFound).toEqual([]);
    expect(verifyEnv).not.toMatch(/placeholder|BASE_URL/);
  });

  it("finds them all if its program has not opted in", async () => {
    expect((await search(false)).keysFound).toEqual(Object.values(KEYS));
  });
});

describe("a provider behind an outer proxy with its own certificate authority", () => {
  async function setUp() {
    const { root } = createWorkspace();
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(root, name));
    const names = "-subj /CN=model.invalid -addext subjectAltName=DNS:model.invalid";
    const args = `req -x509 -newkey rsa:2048 -nodes -days 1 ${names}`.split(" ");
    execFileSync("openssl", [...args, "-keyout", key, "-out", cert], { stdio: "ignore" });
    const tls = { key: readFileSync(key), cert: readFileSync(cert) };
    const { port, requests } = await provider(undefined, (serve) => createTlsServer(tls, serve));
    const tunnels = [];
    const outer = createServer().on("connect", async ({ url, headers }, socket) => {
      tunnels.push({ url, headers });
      const inner = connect(port, "127.0.0.1");
      for (const end of [socket, inner]) end.on("error", () => {});
      onTestFinished(() => void socket.destroy());
      await once(inner, "connect");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(inner).pipe(socket);
    });
    const HTTPS_PROXY = `http://127.0.0.1:${await listen(outer)}`;
    return { cert, tunnels, requests, env: { ...KEYS, ANTHROPIC_BASE_URL: "https://model.invalid", HTTPS_PROXY } };
  }

  it.each(["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"])("is reached through one tunnel, given %s", async (variable) => {
    const { cert, tunnels, requests, env } = await setUp();
    const { call } = await proxyFor({ ...env, [variable]: cert });
    for (const _ of [1, 2]) expect(await (await call("anthropic")).json()).toHaveProperty("usage");
    expect(tunnels).toMatchObject([{ url: "model.invalid:443" }]);
    expect(JSON.stringify(tunnels)).not.toContain(KEYS.ANTHROPIC_API_KEY);
    expect(requests[1].headers["x-api-key"]).toBe(KEYS.ANTHROPIC_API_KEY);
  });

  it("is not sent the key if its certificate is not trusted", async () => {
    const { requests, env } = await setUp();
    const { call, proxy } = await proxyFor(env);
    expect([(await call("anthropic")).status, requests]).toEqual([502, []]);
    expect(proxy.connectionProblem).toContain("certificate");
  });
});
