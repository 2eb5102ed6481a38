import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer as createPlainServer } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { delimiter, join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { createExecutor } from "../../../src/run/agents/create-executor.ts";
import { createWorkspace } from "../agents/workspace.ts";
import { fakeInternet, listen, loopbackRoutes, onlyIfIsolated, site } from "./fake-internet.ts";

const PUBLIC = "203.0.113.1";
const withTools = (folder) => ({ PATH: [resolve(".tools", folder, "bin"), process.env.PATH].join(delimiter) });

async function shell(workspace, allow, dialer, env, script) {
  const refusals = [];
  const options = workspace.options({ runner: "command", command: ["true"], network: { allow } }, env);
  const executor = await createExecutor({ ...options, onRefusal: (refusal) => refusals.push(refusal) }, dialer);
  return { ...(await executor.shell(onlyIfIsolated(script), workspace.processOptions)), refusals };
}

/** A project with one locked dependency, and a registry that serves it over TLS with a certificate of its own. */
async function npmProject() {
  const workspace = createWorkspace();
  const { root, folder, write } = workspace;
  const run = (line) => execFileSync("sh", ["-c", line], { cwd: root, stdio: "pipe" });
  const names = "DNS:registry.npmjs.org,DNS:mirror.test,DNS:proxy.test,IP:127.0.0.1";
  run(
    `openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test -addext subjectAltName=${names} -keyout key.pem -out ca.pem`,
  );
  write(root, {
    "package/package.json": '{"name":"greet","version":"1.0.0"}',
    "package/index.js": "console.log('hello')",
  });
  const tarball = run("tar cz package");
  const dependencies = { greet: "1.0.0" };
  const greet = {
    version: "1.0.0",
    resolved: "https://registry.npmjs.org/greet/-/greet-1.0.0.tgz",
    integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
  };
  write(folder, {
    "package.json": JSON.stringify({ dependencies }),
    "package-lock.json": JSON.stringify({
      lockfileVersion: 3,
      packages: { "": { dependencies }, "node_modules/greet": greet },
    }),
  });
  const keys = { key: readFileSync(join(root, "key.pem")), cert: readFileSync(join(root, "ca.pem")) };
  const port = await listen(createServer(keys, (_, response) => response.end(tarball)));
  const script = "npm ci --no-audit --no-update-notifier --fetch-retries=0 && node node_modules/greet";
  // A machine's own npmrc may name a CA file, which would win over Node's variable.
  const trust = { NODE_EXTRA_CA_CERTS: join(root, "ca.pem"), NPM_CONFIG_CAFILE: join(root, "ca.pem") };
  const install = (allow, dialer, env = {}, before = "") =>
    shell(workspace, allow, dialer, { ...trust, ...env }, `${before}${script}`);
  return { ...workspace, keys, port, install };
}

const INSTALLED = { exitCode: 0, output: expect.stringMatching(/added 1 package.*\nhello\n$/), refusals: [] };

describe("npm ci", () => {
  it("installs over TLS with the preset, and says why it cannot without", async () => {
    const { install, port } = await npmProject();
    const dialer = fakeInternet({ "registry.npmjs.org": [PUBLIC] }, { [`${PUBLIC}:443`]: port });
    expect(await install([], dialer)).toMatchObject({
      exitCode: 1,
      output: expect.stringContaining("registry.npmjs.org:443 is not in run.network.allow"),
      refusals: [{ host: "registry.npmjs.org", port: 443, reason: "unlisted" }],
    });
    expect(await install(["npm"], dialer)).toEqual(INSTALLED);
    expect(dialer.connections).toEqual([`${PUBLIC}:443`]);
  });

  it("installs from the user's mirror, at a private address or on loopback", async () => {
    const { install, port, write, home } = await npmProject();
    const dialer = fakeInternet({ "mirror.test": ["10.0.0.5"] }, { "10.0.0.5:443": port, ...loopbackRoutes(port) });
    expect(await install(["npm"], dialer, { NPM_CONFIG_REGISTRY: `https://127.0.0.1:${port}/` })).toEqual(INSTALLED);
    write(home, { ".npmrc": "registry=https://mirror.test/\n" });
    expect(await install(["npm"], dialer)).toEqual(INSTALLED);
    expect(dialer.connections.at(-1)).toBe("10.0.0.5:443");
  });

  it.each(["http", "https"])(
    "installs through an outer %s proxy with its own CA, and never sees its password",
    async (scheme) => {
      const { install, keys, port, write, home } = await npmProject();
      const asked = [];
      const outer = (scheme === "http" ? createPlainServer() : createServer(keys)).on(
        "connect",
        ({ url, headers }, socket) => {
          asked.push([url, atob(headers["proxy-authorization"].slice(6))]);
          socket.write("HTTP/1.1 200 OK\r\n\r\n");
          socket
            .on("error", () => {})
            .pipe(connect(port, "127.0.0.1").on("error", () => {}))
            .pipe(socket);
        },
      );
      const dialer = fakeInternet({ "proxy.test": ["10.0.0.9"] }, { "10.0.0.9:3128": await listen(outer) });
      write(home, { ".npmrc": "https-proxy=http://proxy.test:3128\n" });
      const env = { HTTPS_PROXY: `${scheme}://me:dummy-password@proxy.test:3128` };
      expect(await install(["npm"], dialer, env, "! env | grep dummy-password && ")).toEqual(INSTALLED);
      expect(asked).toEqual([["registry.npmjs.org:443", "me:dummy-password"]]);
    },
  );
});

it.each([
  ["git", "", "git ls-remote https://packages.test/a.git"],
  ["pip", "python", "pip download --retries 0 --index-url https://packages.test/ a"],
  ["Go", "", "GOPROXY=https://packages.test go mod download a.test/a@v1.0.0"],
  ["Cargo", "", "CARGO_NET_RETRY=0 cargo install --index sparse+https://packages.test/ a"],
])("%s asks the proxy", async (_, tools, command) => {
  const { refusals, output } = await shell(createWorkspace(), [], fakeInternet(), withTools(tools), command);
  expect(refusals, output).toContainEqual({ host: "packages.test", port: 443, reason: "unlisted" });
});

describe("a tool that ignores the proxy variables", () => {
  const POM = `<project><modelVersion>4.0.0</modelVersion><artifactId>a</artifactId>
    <parent><groupId>g</groupId><artifactId>parent</artifactId><version>1</version></parent>
    <repositories><repository><id>central</id><url>https://packages.test/</url></repository></repositories></project>`;
  const GRADLE = `repositories { maven { url = "https://packages.test/" } }
    configurations { wanted }
    dependencies { wanted "g:a:1" }
    configurations.wanted.resolve()`;

  it.each([
    ["Maven", { "pom.xml": POM }, "mvn --batch-mode validate"],
    ["Gradle", { "build.gradle": GRADLE }, "gradle --no-daemon help"],
  ])(
    "asks the proxy all the same: %s",
    async (_, files, command) => {
      const workspace = createWorkspace();
      workspace.write(workspace.folder, files);
      const { refusals, output } = await shell(workspace, [], fakeInternet(), withTools("jvm"), command);
      expect(refusals, output).toContainEqual({ host: "packages.test", port: 443, reason: "unlisted" });
    },
    240_000,
  );

  it("asks the proxy all the same, and still reaches its own server: fetch in Node 24", async () => {
    const { port } = await site("docs");
    const dialer = fakeInternet({ "docs.test": [PUBLIC] }, { [`${PUBLIC}:80`]: port });
    const workspace = createWorkspace();
    workspace.write(workspace.folder, {
      "get.mjs": `import { createServer } from "node:http";
        const { port } = createServer((_, out) => out.end("own")).listen(0).unref().address();
        for (const host of ["docs.test", "localhost:" + port, "127.0.0.1:" + port])
          console.log(await (await fetch("http://" + host)).text());`,
    });
    expect(await shell(workspace, ["docs.test"], dialer, withTools("node24"), "node get.mjs")).toEqual({
      exitCode: 0,
      output: "docs\nown\nown\n",
      refusals: [],
    });
  });
});
