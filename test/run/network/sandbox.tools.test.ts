import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { createExecutor } from "../../../src/run/agents/create-executor.ts";
import { runProcess } from "../../../src/run/agents/run-process.ts";
import { bubblewrap } from "../../../src/run/agents/sandbox/bubblewrap.ts";
import { closedNetwork } from "../../../src/run/network/closed-network.ts";
import { allStarted, createWorkspace, HUNG, stillRunning } from "../agents/workspace.ts";
import { fakeInternet, listen, loopbackRoutes, onlyIfIsolated, site } from "./fake-internet.ts";

const get = (url) => `curl --silent --max-time 20 ${url} || echo -n failed`;

/** Runs shell scripts in a sandbox with this network. */
function closed(network, { dialer = fakeInternet(), env = {}, scratch = "scratch" } = {}) {
  const workspace = createWorkspace();
  const options = { ...workspace.options({ network }, env), scratch: join(workspace.root, scratch) };
  mkdirSync(options.scratch, { recursive: true });
  const confine = bubblewrap(
    options,
    closedNetwork(options.config.network, options, dialer, () => {}),
  );
  const run = (script, { access = {}, ...spec } = {}) => {
    const { folder } = workspace;
    const program = confine(
      { argv: ["bash", "-c", onlyIfIsolated(script)], env: options.env },
      { folder, readOnly: false, reads: [], writes: [], ...access },
    );
    return runProcess({ ...program, ...workspace.processOptions, input: "", maxOutput: 1e6, graceMs: 20_000, ...spec });
  };
  return { ...workspace, options, run, output: async (...args) => (await run(...args)).stdout };
}

describe("a sandbox with a closed network", () => {
  it("has no interface but loopback, and reaches a listed host through the proxy", async () => {
    const { port } = await site("docs");
    const dialer = fakeInternet({ "docs.test": ["203.0.113.1"] }, { "203.0.113.1:80": port });
    const { output } = closed({ allow: ["docs.test"] }, { dialer });
    expect(await output("cut -s -d: -f1 /proc/net/dev")).toMatch(/^ *lo$/m);
    expect(await output("tail -n +2 /proc/net/route")).toBe("");
    expect(await output(get("http://docs.test/"))).toBe("docs");
    expect(await output(get("http://other.test/"))).toContain("other.test:80 is not in run.network.allow");
  });

  it("forwards the config's ports to all, and a process's own ports to it alone", async () => {
    const [database, model, other] = await Promise.all(["database", "model", "other"].map(site));
    const dialer = fakeInternet({}, loopbackRoutes(database.port, model.port, other.port));
    const { output } = closed({ ports: [database.port] }, { dialer });
    const script = [database, model, other].map(({ port }) => get(`http://localhost:${port}`)).join("; echo -n ,; ");
    const both = [output(script, { access: { ports: [model.port] } }), output(script)];
    expect(await Promise.all(both)).toEqual(["database,model,failed", "database,failed,failed"]);
  });

  it("forwards the port of the user's model gateway only to a process that holds credentials", async () => {
    const { port } = await site("gateway");
    const url = `http://127.0.0.1:${port}`;
    const dialer = fakeInternet({}, loopbackRoutes(port));
    const { output } = closed({ ports: [port] }, { dialer, env: { OPENAI_BASE_URL: `${url}/v1` } });
    expect(await output(get(url))).toBe("failed");
    expect(await output(get(url), { access: { holdsCredentials: true } })).toBe("gateway");
  });

  it("passes megabytes both ways, also after one side has ended", async () => {
    const port = await listen(
      createServer({ allowHalfOpen: true }, (socket) => {
        const chunks = [];
        socket.on("data", (chunk) => chunks.push(chunk)).on("end", () => socket.end(Buffer.concat(chunks)));
      }),
    );
    const { output } = closed({ ports: [port] }, { dialer: fakeInternet({}, loopbackRoutes(port)) });
    const client = `net.connect(${port}, "127.0.0.1").end(Buffer.alloc(8e6)).pipe(process.stdout)`;
    expect(await output(`node -e '${client}' | wc -c`)).toBe("8000000\n");
  });

  it("lets a test reach its own server", async () => {
    const test = `const server = http.createServer((_, out) => out.end("own")).listen(0, () =>
      child_process.exec("for h in localhost 127.0.0.1 0.0.0.0; do curl -s http://$h:" + server.address().port + "; done",
        (_, out) => { console.log(out); process.exit(); }))`;
    expect(await closed({}).output(`node -e '${test}'`)).toBe("ownownown\n");
  });

  it("leaves input, output and the exit code to the program", async () => {
    const { run } = closed({}, { env: { NODE_OPTIONS: "--require ./missing.js" } });
    expect(await run("cat; echo problem >&2; exit 7", { input: "prompt" })).toMatchObject({
      exitCode: 7,
      stdout: "prompt",
      stderr: "problem\n",
    });
    expect((await run("kill -TERM $$")).exitCode).toBe(143);
  });

  it("keeps the network up while a stopped program winds down", async () => {
    const { port } = await site("spent");
    const { run, folder } = closed({ ports: [port] }, { dialer: fakeInternet({}, loopbackRoutes(port)) });
    const stop = new AbortController();
    const script = `trap '${get(`http://127.0.0.1:${port}`)}; exit 3' INT; touch started; while :; do sleep 0.05; done`;
    const result = run(script, { signal: stop.signal });
    await vi.waitUntil(() => existsSync(join(folder, "started")), { timeout: 30_000 });
    stop.abort();
    expect(await result).toMatchObject({ exitCode: 3, stdout: "spent" });
  });

  it("works from a scratch folder with a long path, and leaves no socket there", async () => {
    const { output, options } = closed({}, { scratch: "long".repeat(40) });
    expect(await output(get("http://other.test/"))).toContain("Refused by Swarmgate");
    await expect.poll(() => readdirSync(options.scratch).filter((name) => name.startsWith("network-"))).toEqual([]);
  });

  it("kills a hung agent and all its descendants", async () => {
    const { options, turn, folder } = createWorkspace();
    const run = { runner: "command", command: ["sh", "-c", HUNG], network: {} };
    const stop = new AbortController();
    const reply = (await createExecutor(options(run), fakeInternet())).agent(turn({ signal: stop.signal }));
    await vi.waitUntil(() => allStarted(folder), { timeout: 30_000 });
    stop.abort();
    expect((await reply).fault).toBe("killed");
    expect(await stillRunning(folder)).toEqual([]);
  });
});
