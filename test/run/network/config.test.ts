import { readFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { parseConfig } from "../../../src/config/config.ts";
import { PRESETS } from "../../../src/config/network.ts";
import { networkProblems } from "../../../src/run/network/closed-network.ts";
import { diagnoseNetwork } from "../../../src/setup/doctor/network.ts";
import { allowedHosts } from "../../../src/setup/init/allowed-hosts.ts";
import { configText } from "../../../src/setup/init/config-text.ts";
import { learnSetup } from "../../../src/setup/init/learn.ts";
import { yamlStyleOf } from "../../../src/setup/init/yaml-style.ts";
import { createWorkspace } from "../agents/workspace.ts";

const parse = (text) => parseConfig(new Map([[".github/swarm.yml", text]]));
const network = (value) => parse(`run:\n  network: ${value}\n`).run.network;

describe("run.network", () => {
  it.each([
    ["", undefined],
    ["Open", undefined],
    ["{}", { allow: [], ports: [] }],
    ["{ allow: NPM, ports: '5432' }", { allow: ["npm"], ports: [5432] }],
    [
      '{ allow: ["*.a.test", "nexus:8081", "fd00::1", "[fd00::1]:8443"] }',
      { allow: ["*.a.test", "nexus:8081", "fd00::1", "[fd00::1]:8443"], ports: [] },
    ],
  ])("reads %j", (value, expected) => {
    expect(network(value)).toEqual(expected);
  });

  it.each([
    ["closed", /`run.network`.*`open`/],
    ["[npm]", /`run.network`.*allow/],
    ["{ allow: [pip] }", /no preset. Use npm, pypi/],
    ["{ allow: ['https://a.test/x'] }", /without `https:\/\/` or a path/],
    ["{ allow: [10.0.0.0/8] }", /without `https:\/\/` or a path/],
    ["{ allow: ['a.*.test'] }", /such as `example.com`/],
    ["{ allow: 'a.test, b.test' }", /Write `\[a, b\]`/],
    ["{ allow: ['*'] }", /network: open/],
    ["{ allow: ['*.com'] }", /top-level domain/],
    ["{ allow: [localhost] }", /run.network.ports/],
    ["{ allow: [5432] }", /run.network.ports/],
    ["{ ports: [80] }", /between 1024 and 65535/],
    ["{ alow: [npm] }", /alow.*`allow`/],
  ])("refuses %s, and says what to write", (value, message) => {
    expect(() => network(value)).toThrow(message);
  });
});

describe("a closed network that cannot be enforced", () => {
  const run = { runner: "command", command: ["true"], network: {} };

  it("stops a run with the sandbox off", async () => {
    await expect(createWorkspace().newExecutor({ ...run, sandbox: "off" })).rejects.toThrow(
      /`run.sandbox` is off.*`run.network: open`/,
    );
  });

  it("stops a run on macOS", () => {
    const options = createWorkspace().options(run);
    const platform = Object.getOwnPropertyDescriptor(process, "platform");
    onTestFinished(() => void Object.defineProperty(process, "platform", platform));
    Object.defineProperty(process, "platform", { value: "darwin" });
    expect(networkProblems(options).join()).toMatch(/only on Linux.*`run.network: open`/);
  });

  it("stops a run behind a SOCKS proxy, and does not print its password", () => {
    const [problem] = networkProblems(createWorkspace().options(run, { all_proxy: "socks5://me:hunter2@proxy.test" }));
    expect(problem).toMatch(/^ALL_PROXY is no http/);
    expect(problem).not.toContain("hunter2");
  });
});

describe("doctor", () => {
  const diagnose = (run, agents = true) =>
    diagnoseNetwork({ config: { ok: true, value: parse(`run: ${run}`) }, mode: { agents } });

  it("warns of an open network without failing, and only where agents run", () => {
    expect(diagnose("{}")).toMatchObject([{ status: "ok", message: expect.stringMatching(/^Warning.*run\.network/) }]);
    expect(diagnose("{}", false)).toEqual([]);
    expect(diagnose("{ network: {} }")).toMatchObject([{ status: "ok", message: "The agents' network is closed." }]);
  });

  it("fails a closed network without a sandbox", () => {
    expect(diagnose("{ network: {}, sandbox: off }")).toMatchObject([{ status: "wrong" }]);
  });
});

describe("init", () => {
  const json = (value) => JSON.stringify(value, null, 2);
  const locked = (resolved, name = "a") =>
    json({ packages: { [`node_modules/${name}`]: { resolved, funding: { url: "https://fund.test" } } } });
  const manifest = json({
    homepage: "https://home.test",
    repository: { url: "git+https://github.com/a/b.git" },
    dependencies: { a: "^1" },
  });

  it.each([
    [{}, []],
    [{ "package.json": manifest, "package-lock.json": locked("https://registry.npmjs.org/a.tgz") }, ["npm"]],
    [
      { "package.json": manifest, "package-lock.json": locked("git+ssh://git@github.com/a/b.git#1") },
      ["github", "npm"],
    ],
    [{ "package.json": json({ dependencies: { a: "acme/a#v1" } }) }, ["github", "npm"]],
    [
      { "package-lock.json": locked("https://npm.test:8443/a.tgz", "cypress") },
      ["cdn.cypress.io", "download.cypress.io", "npm.test:8443"],
    ],
    [{ "yarn.lock": 'a@1:\n  resolved "https://yarn.test/a.tgz#1"\n' }, ["yarn.test"]],
    [
      {
        ".npmrc": "# registry=https://old.test\r\n@a:registry=https://me:dummy@npm.test/\r\nregistry=http://nexus/\r\n",
      },
      ["nexus:80", "npm.test"],
    ],
    [
      { "api/requirements-dev.txt": "# https://docs.test\n--extra-index-url https://wheels.test/cpu\n" },
      ["pypi", "wheels.test"],
    ],
    [
      {
        "pyproject.toml":
          'dependencies = ["a @ git+https://git.test/a"]\n[project.urls]\nHomepage = "https://home.test"',
      },
      ["pypi", "git.test"],
    ],
    [
      {
        "Cargo.toml": "",
        "Cargo.lock": 'source = "registry+https://github.com/rust-lang/crates.io-index"',
        "go.mod": "",
      },
      ["cargo", "go"],
    ],
    [
      { "Gemfile.lock": "GIT\n  remote: https://github.com/a/b.git\nGEM\n  remote: https://rubygems.org/\n" },
      ["github", "rubygems"],
    ],
    [
      { "pom.xml": "<url>https://home.test</url><repositories>\n<url>https://jars.test/m2</url></repositories>" },
      ["maven", "jars.test"],
    ],
    [
      {
        "build.gradle.kts": 'repositories { google()\n maven { url = uri("https://jitpack.io") } }',
        "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=https\\://services.gradle.org/a.zip",
      },
      ["github", "gradle", "maven", "dl.google.com", "jitpack.io"],
    ],
    [{ "test/package.json": manifest, "a/b/c/go.mod": "" }, []],
    [{ "services/api/go.mod": "" }, ["go"]],
  ])("closes the network to all but what the project downloads (%#)", (files, allow) => {
    const text = configText({
      bots: [],
      setup: learnSetup(new Map()),
      style: yamlStyleOf(new Map()),
      allowedHosts: allowedHosts(new Map(Object.entries(files))),
    });
    expect(parse(text).run.network).toEqual({ allow, ports: [] });
  });
});

it.each(Object.entries(PRESETS))("the docs list the hosts of the preset %s", (name, hosts) => {
  const row = `| \`${name}\` | ${hosts.map((host) => `\`${host}\``).join(", ")} |`;
  expect(readFileSync("docs/network.md", "utf8")).toContain(row);
});
