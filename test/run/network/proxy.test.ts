import { once } from "node:events";
import { createServer as createWebServer, request } from "node:http";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import { describe, expect, it } from "vitest";
import { networkSchema } from "../../../src/config/network.ts";
import { createProxy } from "../../../src/run/network/proxy.ts";
import { readUserEndpoints } from "../../../src/run/network/user-endpoints.ts";
import { networkPolicy } from "../../../src/run/rules/network.ts";
import { createWorkspace } from "../agents/workspace.ts";
import { fakeInternet, listen, site } from "./fake-internet.ts";

/** From a range that is kept for examples. It counts as public, and the fake dialer never connects to it. */
const PUBLIC = "203.0.113.1";

async function startProxy(allow, { names = {}, routes = {}, env = {}, home = "/nonexistent", holds = false } = {}) {
  const dialer = fakeInternet(names, routes);
  const refusals = [];
  const policy = networkPolicy(networkSchema.parse({ allow }), readUserEndpoints(env, home), holds);
  const port = await listen(createProxy({ policy, env, dialer, onRefusal: (refusal) => refusals.push(refusal) }));
  const ask = (options) => request({ host: "127.0.0.1", port, agent: false, ...options });
  return {
    ...{ dialer, refusals, port, ask },
    async http(path, { body, ...options } = {}) {
      const [response] = await once(ask({ path, ...options }).end(body), "response");
      return { status: response.statusCode, body: await text(response) };
    },
    async tunnel(path) {
      const [{ statusCode, statusMessage }, socket, head] = await once(
        ask({ method: "CONNECT", path }).end(),
        "connect",
      );
      socket.on("error", () => {}).unshift(head);
      return { status: statusCode, statusMessage, socket };
    },
  };
}

/** A server that keeps the bytes that it gets. */
async function sink() {
  const chunks = [];
  const port = await listen(createServer((socket) => socket.on("data", (chunk) => chunks.push(chunk))));
  return { port, received: () => Buffer.concat(chunks).toString("latin1") };
}

describe("a listed host", () => {
  it("gets the request with its own name, whatever the client claimed, and without the proxy's headers", async () => {
    const { port, requests } = await site("docs");
    const proxy = await startProxy(["docs.test"], {
      names: { "docs.test": [PUBLIC] },
      routes: { [`${PUBLIC}:80`]: port },
    });
    const headers = {
      host: "evil.test",
      "proxy-authorization": "Basic x",
      "transfer-encoding": "chunked",
      accept: "a/b",
    };
    const answer = await proxy.http("http://Docs.Test./a?b=c", { method: "PUT", headers, body: "text" });
    expect(answer).toEqual({ status: 200, body: "docs" });
    expect(requests).toMatchObject([
      { method: "PUT", url: "/a?b=c", body: "text", headers: { host: "docs.test", accept: "a/b" } },
    ]);
    expect(requests[0].headers).not.toHaveProperty("proxy-authorization");
    expect(proxy.dialer).toMatchObject({ lookups: ["docs.test"], connections: [`${PUBLIC}:80`] });
  });

  it("may speak first in a tunnel to its listed port", async () => {
    const port = await listen(createServer((socket) => socket.end("SSH-2.0")));
    const proxy = await startProxy(["git.test:22"], {
      names: { "git.test": [PUBLIC] },
      routes: { [`${PUBLIC}:22`]: port },
    });
    expect(await text((await proxy.tunnel("git.test:22")).socket)).toBe("SSH-2.0");
  });

  it("that is down or unknown gives 502, and is not reported as refused", async () => {
    const proxy = await startProxy(["*.docs.test"], { names: { "a.docs.test": [PUBLIC] } });
    expect(await proxy.http("http://a.docs.test/")).toMatchObject({
      status: 502,
      body: expect.stringContaining("ECONNREFUSED"),
    });
    expect(await proxy.tunnel("b.docs.test:443")).toMatchObject({
      status: 502,
      statusMessage: "Swarmgate could not connect: ENOTFOUND",
    });
    expect(proxy.refusals).toEqual([]);
  });

  it.each([
    "HTTP/1.1 099 Odd\r\n\r\n",
    "no HTTP",
    "",
    "HTTP/1.1 101 Switching\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n",
  ])("that answers %j gives 502", async (answer) => {
    const port = await listen(createServer((socket) => socket.once("data", () => socket.end(answer))));
    const proxy = await startProxy([PUBLIC], { routes: { [`${PUBLIC}:80`]: port } });
    expect((await proxy.http(`http://${PUBLIC}/`)).status).toBe(502);
  });

  it("that breaks off its answer does not look complete", async () => {
    const cut = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n4\r\nhalf\r\n";
    const port = await listen(createServer((socket) => socket.once("data", () => socket.end(cut))));
    const proxy = await startProxy([PUBLIC], { routes: { [`${PUBLIC}:80`]: port } });
    await expect(proxy.http(`http://${PUBLIC}/`)).rejects.toThrow(/aborted|hang up/);
  });
});

describe("an unlisted host", () => {
  it.each([
    ...[
      "evil.test:443",
      "docs.test.evil.test:443",
      "xdocs.test:443",
      "a.docs.test:443",
      "docs.test:22",
      "cdn.test:443",
    ],
    ...["evilcdn.test:443", "git.test:443", "198.51.100.1:443", "127.0.0.1:8080", "[::1]:8080", "evil.test:80"],
  ])("such as %s is refused without a lookup", async (target) => {
    const proxy = await startProxy(["docs.test", "*.cdn.test", "git.test:22"]);
    expect((await proxy.tunnel(target)).status).toBe(403);
    expect(await proxy.http(`http://docs.test@${target}/`)).toEqual({
      status: 403,
      body: `Refused by Swarmgate: ${target} is not in run.network.allow\n`,
    });
    expect(proxy.refusals.map(({ reason }) => reason)).toEqual(["unlisted", "unlisted"]);
    expect(proxy.dialer).toMatchObject({ lookups: [], connections: [] });
  });

  it.each(["docs.test", "docs.test:0", "docs.test:99999", "docs.test:443@evil.test:443", "docs.test:443/x"])(
    "is not hidden in CONNECT %s",
    async (target) => {
      const proxy = await startProxy(["docs.test"]);
      const socket = connect(proxy.port, "127.0.0.1");
      socket.write(`CONNECT ${target} HTTP/1.1\r\nhost: docs.test\r\n\r\n`);
      expect(await text(socket)).toMatch(/^HTTP\/1.1 400/);
      expect(proxy.dialer).toMatchObject({ lookups: [], connections: [] });
    },
  );
});

describe("a server that a listed host shares with others", () => {
  const shared = (port) =>
    startProxy(["docs.test"], {
      names: { "docs.test": [PUBLIC] },
      routes: { [`${PUBLIC}:443`]: port, [`${PUBLIC}:80`]: port },
    });

  it("gets a TLS hello for the listed name", async () => {
    const { port, received } = await sink();
    const { socket } = await (await shared(port)).tunnel("docs.test:443");
    connectTls({ socket, servername: "docs.test" }).on("error", () => {});
    await expect.poll(received).toContain("docs.test");
  });

  it.each([
    ["another name", (socket) => connectTls({ socket, servername: "evil.test" }), "evil.test", "unlisted"],
    [
      "a provider's name",
      (socket) => connectTls({ socket, servername: "api.openai.com" }),
      "api.openai.com",
      "model_provider",
    ],
    ["no name", (socket) => connectTls({ socket }), "docs.test", "no_tls_name"],
    ["no TLS", (socket) => socket.write("GET / HTTP/1.1\r\n\r\n") && socket.resume(), "docs.test", "no_tls_name"],
  ])("gets no byte of a hello with %s", async (_, speak, host, reason) => {
    const { port, received } = await sink();
    const proxy = await shared(port);
    const client = speak((await proxy.tunnel("docs.test:443")).socket).on("error", () => {});
    await new Promise((resolve) => client.on("close", resolve));
    expect(proxy.refusals).toEqual([{ host, port: 443, reason }]);
    expect(received()).toBe("");
  });

  it("gets only the listed name through a tunnel to port 80", async () => {
    const { port, requests } = await site("docs");
    const { socket } = await (await shared(port)).tunnel("docs.test:80");
    socket.write(
      "GET /a HTTP/1.1\r\nhost: evil.test\r\n\r\nGET http://evil.test/ HTTP/1.1\r\nhost: evil.test\r\nconnection: close\r\n\r\n",
    );
    expect((await text(socket)).match(/HTTP\/1.1 \d+/g)).toEqual(["HTTP/1.1 200", "HTTP/1.1 403"]);
    expect(requests).toMatchObject([{ url: "/a", headers: { host: "docs.test" } }]);
  });
});

describe("a listed name with a private address", () => {
  it.each([
    ...["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.31.0.1", "192.168.0.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"],
    ...[
      "::1",
      "::",
      "fe80::1",
      "fe80::1%eth0",
      "fd00::1",
      "ff02::1",
      "::ffff:10.0.0.1",
      "::ffff:a9fe:101",
      "::10.0.0.1",
    ],
    ...["64:ff9b::10.0.0.1", "2002:a00:1::1"],
  ])("such as %s is refused", async (address) => {
    const proxy = await startProxy(["docs.test"], { names: { "docs.test": [address] } });
    expect((await proxy.tunnel("docs.test:443")).status).toBe(403);
    expect((await proxy.http("http://docs.test/")).status).toBe(403);
    expect(proxy.refusals[0]).toEqual({ host: "docs.test", port: 443, reason: "private_address" });
    expect(proxy.dialer.connections).toEqual([]);
  });

  it("is reached only at its public addresses", async () => {
    const addresses = ["10.0.0.1", PUBLIC, "fe80::1", "2001:db8::1", "64:ff9b::cb00:7101"];
    const proxy = await startProxy(["docs.test"], { names: { "docs.test": addresses } });
    await proxy.tunnel("docs.test:443");
    expect(proxy.dialer.connections).toEqual([`${PUBLIC}:443`, "2001:db8::1:443", "64:ff9b::cb00:7101:443"]);
  });

  it("is reached if that address is listed too, in any spelling", async () => {
    const proxy = await startProxy(["docs.test", "0xa.0.0.1"], {
      names: { "docs.test": ["::ffff:10.0.0.1", "10.0.0.2"] },
    });
    await proxy.tunnel("docs.test:443");
    expect(proxy.dialer.connections).toEqual(["10.0.0.1:443"]);
  });

  it("is reached if it is the user's mirror, for which its ecosystem's preset stands", async () => {
    const { home, write } = createWorkspace();
    write(home, {
      ".npmrc": "; registry=https://old.test\r\n@acme:registry=https://npm.test:8443/a/\r\nproxy=http://proxy.test\r\n",
      ".cargo/config.toml": '[source.own]\nregistry = "sparse+https://crates.test/"\n',
    });
    const env = { PIP_INDEX_URL: "https://me:dummy@pypi.test/simple", GOPROXY: "https://go.test,direct" };
    const targets = [
      "npm.test:8443",
      "pypi.test:443",
      "crates.test:443",
      "go.test:443",
      "old.test:443",
      "proxy.test:80",
    ];
    const names = Object.fromEntries(targets.map((target, at) => [target.split(":")[0], [`10.0.0.${at}`]]));
    const proxy = await startProxy(["npm", "cargo", "pypi.test"], { names, env, home });
    for (const target of targets) await proxy.tunnel(target);
    expect(proxy.dialer.connections).toEqual(["10.0.0.0:8443", "10.0.0.1:443", "10.0.0.2:443"]);
    expect(proxy.refusals.map(({ host }) => host)).toEqual(["go.test", "old.test", "proxy.test"]);
  });
});

describe("a model provider", () => {
  const env = { ANTHROPIC_BASE_URL: "https://gateway.test/v1" };
  const allow = ["api.anthropic.com", "*.openai.com", "*.googleapis.com", "*.amazonaws.com", "gateway.test"];

  it.each([
    ...["api.anthropic.com", "API.OpenAI.com.", "generativelanguage.googleapis.com", "gateway.test"],
    ...["us-east5-aiplatform.googleapis.com", "bedrock-runtime.us-east-1.amazonaws.com"],
  ])("such as %s is reached only with credentials, although it is listed", async (host) => {
    const names = { [host.toLowerCase().replace(/\.$/, "")]: [host === "gateway.test" ? "10.0.0.1" : PUBLIC] };
    const [without, holder, unlisted] = await Promise.all([
      startProxy(allow, { env, names }),
      startProxy(allow, { env, names, holds: true }),
      startProxy([], { env, names, holds: true }),
    ]);
    for (const proxy of [without, holder, unlisted]) await proxy.tunnel(`${host}:443`);
    expect(
      [without, holder, unlisted].map(({ refusals, dialer }) => [refusals[0]?.reason, dialer.connections.length]),
    ).toEqual([
      ["model_provider", 0],
      [undefined, 1],
      ["unlisted", 0],
    ]);
  });
});

describe("an outer proxy", () => {
  async function behindProxy(env = {}, names = {}, status = 200) {
    const asked = [];
    const note = ({ url, headers }) => asked.push([url, headers["proxy-authorization"]]);
    const server = createWebServer((incoming, response) => response.end(`outer ${note(incoming)}`));
    server.on("connect", (incoming, socket) => socket.end(`HTTP/1.1 ${status} X\r\n\r\nouter ${note(incoming)}`));
    const proxy = await startProxy(["*.docs.test", "a.docs.test:22", "198.51.100.7"], {
      env: { http_proxy: "http://me:p%40ss@proxy.test:3128", HTTPS_PROXY: "me:p%40ss@proxy.test:3128", ...env },
      names: { "proxy.test": ["10.0.0.9"], ...names },
      routes: { "10.0.0.9:3128": await listen(server) },
    });
    return { ...proxy, asked };
  }

  it("carries listed hosts with its login, also where only it can look them up", async () => {
    const proxy = await behindProxy();
    expect((await proxy.http("http://a.docs.test/x")).body).toBe("outer 1");
    expect(await text((await proxy.tunnel("a.docs.test:22")).socket)).toBe("outer 2");
    const login = `Basic ${btoa("me:p@ss")}`;
    expect(proxy.asked).toEqual([
      ["http://a.docs.test/x", login],
      ["a.docs.test:22", login],
    ]);
  });

  it("hears nothing of an unlisted host or of a name with a private address", async () => {
    const proxy = await behindProxy({}, { "a.docs.test": ["10.0.0.1"], "b.docs.test": [PUBLIC, "10.0.0.1"] });
    for (const host of ["evil.test", "a.docs.test", "b.docs.test"])
      expect((await proxy.tunnel(`${host}:443`)).status).toBe(403);
    expect(proxy.dialer.connections).toEqual([]);
  });

  it.each([
    ["*", "a.docs.test"],
    ["other.test, .docs.test", "a.docs.test"],
    ["a.docs.test:443", "a.docs.test"],
    ["198.51.100.0/24", "198.51.100.7"],
  ])("is passed by for NO_PROXY=%s", async (NO_PROXY, host) => {
    const proxy = await behindProxy({ NO_PROXY }, { "a.docs.test": ["198.51.100.7"] });
    await proxy.tunnel(`${host}:443`);
    expect(proxy.dialer.connections).toEqual(["198.51.100.7:443"]);
  });

  it("is named when it refuses", async () => {
    expect((await (await behindProxy({}, {}, 407)).tunnel("a.docs.test:443")).statusMessage).toContain(
      "the outer proxy answered 407",
    );
  });
});
