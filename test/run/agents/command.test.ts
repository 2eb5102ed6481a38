import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { allStarted, HUNG, site, stillBeating, TASK } from "./site.ts";

const off = { runner: "command", sandbox: "off" };
const sh = (script) => ({ ...off, command: ["sh", "-c", script] });
const node = (script) => ({ ...off, command: ["node", "-e", script] });
const patiently = { timeout: 30_000 };
const NOTHING = { tokens: 0, cost_usd: 0 };

describe("the command runner", () => {
  const echo = node(`console.log("thinking");
    console.log(JSON.stringify({ prompt: fs.readFileSync(0, "utf8"), task: JSON.parse(process.env.SWARM_TASK),
      cwd: process.cwd(), usage: { tokens: 7, cost_usd: 0.5 } }) + "\\r\\n\\n")`);

  it("gives the prompt and the task, and takes the last line as the answer", async () => {
    const { hire, job, folder } = site();
    const crew = await hire({ ...echo, models: { review: "careful" } });
    expect(await crew.agent(job())).toEqual({
      answer: { prompt: "Add a sum function.", task: { ...TASK, model: null }, cwd: folder },
      usage: { tokens: 7, cost_usd: 0.5 },
    });
    expect((await crew.agent(job({ profile: "review" }))).answer.task.model).toBe("careful");
  });

  it("starts even when the task has more files than one variable can hold", async () => {
    const { hire, job } = site();
    const files = Array.from({ length: 20_000 }, (_, index) => `src/größe-${index}.js`);
    const { answer } = await (await hire(echo)).agent(job({ task: { files } }));
    expect(answer.task.files.length).toBeGreaterThan(4000);
    expect(answer.task.files).toEqual(files.slice(0, answer.task.files.length));
  });

  it.each([
    ["prose", "echo All done!", "format", "All done!", NOTHING],
    ["silence", "true", "format", "no answer", NOTHING],
    ["JSON that is no object", "echo 42", "format", "42", NOTHING],
    [
      "a failing exit",
      `echo '{"usage":{"tokens":9}}'; echo no >&2; exit 3`,
      "crash",
      "code 3. no",
      { ...NOTHING, tokens: 9 },
    ],
    ["negative usage", `echo '{"usage":{"tokens":-9,"cost_usd":"x"}}'; exit 1`, "crash", "code 1", NOTHING],
  ])("reports %s, though the prompt was never read", async (_, script, fault, message, usage) => {
    const { hire, job } = site();
    const reply = await (await hire(sh(script))).agent(job({ prompt: "x".repeat(1_000_000) }));
    expect(reply).toEqual({ fault, message: expect.stringContaining(message), usage });
  });

  it("finds the answer after a flood of output", async () => {
    const { hire, job } = site();
    const crew = await hire(sh(`yes chatter | head -c 30000000; echo; echo '{"status":"success"}'`));
    expect(await crew.agent(job())).toEqual({ answer: { status: "success" }, usage: NOTHING });
  });

  it("runs a script that is in the checkout but not committed", async () => {
    const { hire, job, write, checkout } = site();
    write(checkout, { "agent.mjs": 'console.log("{}")' });
    expect((await (await hire({ ...off, command: ["node", "agent.mjs"] })).agent(job())).answer).toEqual({});
  });
});

describe("stopping", () => {
  it("kills a hung agent and all its descendants", async () => {
    const { hire, job, folder } = site();
    const stop = new AbortController();
    const reply = (await hire(sh(HUNG))).agent(job({ signal: stop.signal }));
    await vi.waitUntil(() => allStarted(folder), patiently);
    stop.abort();
    expect((await reply).fault).toBe("killed");
    expect(await stillBeating(folder)).toEqual([]);
  });

  it("counts what an interrupted agent says it spent", async () => {
    const { hire, job, changes } = site();
    const stop = new AbortController();
    const crew = await hire(sh(`trap 'echo {\\"usage\\":{\\"tokens\\":5}}; exit' INT; touch up; sleep 60`));
    const reply = crew.agent(job({ signal: stop.signal }));
    await vi.waitUntil(changes, patiently);
    stop.abort();
    expect(await reply).toMatchObject({ fault: "killed", usage: { tokens: 5 } });
  });

  it("starts nothing once the signal has fired", async () => {
    const { hire, job, changes, folder } = site();
    const crew = await hire(sh("touch ran"));
    expect((await crew.agent(job({ signal: AbortSignal.abort() }))).fault).toBe("killed");
    expect((await crew.shell("touch ran", { folder, signal: AbortSignal.abort() })).exitCode).toBeNull();
    expect(changes()).toBe("");
  });

  it("kills what a finished command left running", async () => {
    const { hire, place, folder } = site();
    const script = HUNG.replace(/wait$/, "until [ $(ls *.beat | wc -l) = 3 ]; do sleep 0.05; done");
    expect((await (await hire(sh("true"))).shell(script, place)).exitCode).toBe(0);
    expect(await stillBeating(folder)).toEqual([]);
  });

  it("leaves nothing running when the main process is killed outright", async () => {
    const { folder, startElsewhere } = site();
    const main = startElsewhere(sh(HUNG));
    await vi.waitUntil(() => allStarted(folder), patiently);
    main.kill("SIGKILL");
    await expect.poll(() => stillBeating(folder), patiently).toEqual([]);
  });
});

describe("a setup or verify command", () => {
  it("returns its exit code and both streams in order, without colours", async () => {
    const { hire, place } = site();
    const result = await (await hire(sh("true"))).shell(
      "echo a; printf '\\033[31mb\\033[0m\\n' >&2; cat; echo c; exit 4",
      place,
    );
    expect(result).toEqual({ exitCode: 4, output: "a\nb\nc\n" });
  });

  it("keeps the start and the end of long output", async () => {
    const { hire, place } = site();
    const { output } = await (await hire(sh("true"))).shell("seq 2000000", place);
    expect(output.length).toBeLessThan(201_000);
    expect(output).toMatch(/^1\n2\n[\s\S]*characters left out[\s\S]*\n2000000\n$/);
  });
});

describe("the environment", () => {
  const github = {
    GITHUB_TOKEN: "github-token-value",
    GH_TOKEN: "another-github-token",
    ACTIONS_RUNTIME_TOKEN: "runtime-token-value",
    "INPUT_GITHUB-TOKEN": "input-token-value",
    GITHUB_ENV: "/runner/env",
    GITHUB_OUTPUT: "/runner/output",
    GITHUB_PATH: "/runner/path",
    ALIAS: "Bearer github-token-value",
  };
  const models = {
    ANTHROPIC_API_KEY: "anthropic-key-value",
    CLAUDE_CODE_OAUTH_TOKEN: "subscription-value",
    OPENAI_API_KEY: "openai-key-value",
    AWS_SECRET_ACCESS_KEY: "bedrock-key-value",
    AWS_BEARER_TOKEN_BEDROCK: "bedrock-bearer-value",
  };
  const env = { ...github, ...models, DATABASE: "test-db", UNNAMED: "private", https_proxy: "http://127.0.0.1:9" };
  const named = [...Object.keys({ ...github, ...models }), "DATABASE"];
  const print = "fs.writeFileSync('env.json', JSON.stringify(process.env)); console.log(JSON.stringify(process.env))";
  const seen = (folder) => JSON.parse(readFileSync(join(folder, "env.json"), "utf8"));
  const given = (folder) => Object.keys(env).filter((name) => name in seen(folder));

  it("gives an agent model keys but nothing of GitHub's, and hides the keys in its answer", async () => {
    const { hire, job, folder } = site();
    const { answer } = await (await hire({ ...node(print), env: named }, env)).agent(job());
    expect(given(folder)).toEqual([...Object.keys(models), "DATABASE", "https_proxy"]);
    for (const name of Object.keys(models)) expect(answer[name]).toBe("[redacted]");
  });

  it("gives a command neither, even when run.env names them", async () => {
    const { hire, place, folder } = site();
    await (await hire({ ...sh("true"), env: named }, env)).shell(`node -e "${print}"`, place);
    expect(given(folder)).toEqual(["DATABASE", "https_proxy"]);
  });

  it("hides what a credential file or a proxy address holds, but not a plain database password", async () => {
    const { hire, write, home } = site();
    write(home, {
      "vertex.json": JSON.stringify({ type: "service_account", private_key: "-----X-----\nline-of-the-key\n" }),
    });
    const crew = await hire(
      { ...sh("true"), env: ["PGPASSWORD"] },
      {
        GOOGLE_APPLICATION_CREDENTIALS: join(home, "vertex.json"),
        HTTPS_PROXY: "http://me:proxy-password@127.0.0.1:9",
        PGPASSWORD: "postgres",
      },
    );
    expect(crew.redact("service_account line-of-the-key proxy-password postgres")).toBe(
      "service_account [redacted] [redacted] postgres",
    );
  });
});
