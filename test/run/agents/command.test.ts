import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { allStarted, createWorkspace, HUNG, stillRunning, TASK } from "./workspace.ts";

const off = { runner: "command", sandbox: "off" };
const sh = (script) => ({ ...off, command: ["sh", "-c", script] });
const node = (script) => ({ ...off, command: ["node", "-e", script] });
const LONG_WAIT = { timeout: 30_000 };
const NO_USAGE = { tokens: 0, cost_usd: 0 };

describe("the command runner", () => {
  const echo = node(`console.log("thinking");
    console.log(JSON.stringify({ prompt: fs.readFileSync(0, "utf8"), task: JSON.parse(process.env.SWARM_TASK),
      cwd: process.cwd(), usage: { tokens: 7, cost_usd: 0.5 } }) + "\\r\\n\\n")`);

  it("gives the prompt and the task, and takes the last line as the answer", async () => {
    const { newExecutor, turn, folder } = createWorkspace();
    const executor = await newExecutor({ ...echo, models: { review: "careful" } });
    expect(await executor.agent(turn())).toEqual({
      answer: { prompt: "Add a sum function.", task: { ...TASK, model: null }, cwd: folder },
      usage: { tokens: 7, cost_usd: 0.5 },
    });
    expect((await executor.agent(turn({ profile: "review" }))).answer.task.model).toBe("careful");
  });

  it("starts even when the task has more files than one variable can hold", async () => {
    const { newExecutor, turn } = createWorkspace();
    const files = Array.from({ length: 20_000 }, (_, index) => `src/größe-${index}.js`);
    const { answer } = await (await newExecutor(echo)).agent(turn({ task: { files } }));
    expect(answer.task.files.length).toBeGreaterThan(4000);
    expect(answer.task.files).toEqual(files.slice(0, answer.task.files.length));
  });

  it.each([
    ["prose", "echo All done!", "format", "All done!", NO_USAGE],
    ["silence", "true", "format", "no answer", NO_USAGE],
    ["JSON that is no object", "echo 42", "format", "42", NO_USAGE],
    [
      "a failing exit",
      `echo '{"usage":{"tokens":9}}'; echo no >&2; exit 3`,
      "crash",
      "code 3. no",
      { ...NO_USAGE, tokens: 9 },
    ],
    ["negative usage", `echo '{"usage":{"tokens":-9,"cost_usd":"x"}}'; exit 1`, "crash", "code 1", NO_USAGE],
  ])("reports %s, though the prompt was never read", async (_, script, fault, message, usage) => {
    const { newExecutor, turn } = createWorkspace();
    const reply = await (await newExecutor(sh(script))).agent(turn({ prompt: "x".repeat(1_000_000) }));
    expect(reply).toEqual({ fault, message: expect.stringContaining(message), usage });
  });

  it.each([
    [`echo '{"status":"busy","notes":"529","retry_after_seconds":30}'`, "529", 30],
    [`echo '{"status":"busy","retry_after_seconds":"soon"}'; exit 1`, "", 0],
  ])("lets a program say that its provider is busy: %s", async (script, message, retryAfterSeconds) => {
    const { newExecutor, turn } = createWorkspace();
    const reply = await (await newExecutor(sh(script))).agent(turn());
    expect(reply).toEqual({ fault: "busy", message, retryAfterSeconds, usage: NO_USAGE });
  });

  it("ends a program that answers and does not exit, and takes its answer", async () => {
    const { newExecutor, turn } = createWorkspace();
    const script = `trap 'echo Interrupted; exit 1' INT; printf '{"status":"success"}'; sleep 600`;
    const reply = await (await newExecutor(sh(script))).agent(turn());
    expect(reply).toEqual({ answer: { status: "success" }, usage: NO_USAGE });
  });

  it("finds the answer after a flood of output", async () => {
    const { newExecutor, turn } = createWorkspace();
    const executor = await newExecutor(sh(`yes chatter | head -c 30000000; echo; echo '{"status":"success"}'`));
    expect(await executor.agent(turn())).toEqual({ answer: { status: "success" }, usage: NO_USAGE });
  });

  it("runs a script that is in the checkout but not committed", async () => {
    const { newExecutor, turn, write, checkout } = createWorkspace();
    write(checkout, { "agent.mjs": 'console.log("{}")' });
    expect((await (await newExecutor({ ...off, command: ["node", "agent.mjs"] })).agent(turn())).answer).toEqual({});
  });
});

describe("stopping", () => {
  it("kills a hung agent and all its descendants", async () => {
    const { newExecutor, turn, folder } = createWorkspace();
    const stop = new AbortController();
    const reply = (await newExecutor(sh(HUNG))).agent(turn({ signal: stop.signal }));
    await vi.waitUntil(() => allStarted(folder), LONG_WAIT);
    stop.abort();
    expect((await reply).fault).toBe("killed");
    expect(await stillRunning(folder)).toEqual([]);
  });

  it("counts what an interrupted agent says it spent", async () => {
    const { newExecutor, turn, changes } = createWorkspace();
    const stop = new AbortController();
    const executor = await newExecutor(sh(`trap 'echo {\\"usage\\":{\\"tokens\\":5}}; exit' INT; touch up; sleep 60`));
    const reply = executor.agent(turn({ signal: stop.signal }));
    await vi.waitUntil(changes, LONG_WAIT);
    stop.abort();
    expect(await reply).toMatchObject({ fault: "killed", usage: { tokens: 5 } });
  });

  it("starts nothing once the signal has fired", async () => {
    const { newExecutor, turn, changes, folder } = createWorkspace();
    const executor = await newExecutor(sh("touch ran"));
    expect((await executor.agent(turn({ signal: AbortSignal.abort() }))).fault).toBe("killed");
    expect((await executor.shell("touch ran", { folder, signal: AbortSignal.abort() })).exitCode).toBeNull();
    expect(changes()).toBe("");
  });

  it("kills what a finished command left running", async () => {
    const { newExecutor, processOptions, folder } = createWorkspace();
    const script = HUNG.replace(/wait$/, "until [ $(ls *.beat | wc -l) = 3 ]; do sleep 0.05; done");
    expect((await (await newExecutor(sh("true"))).shell(script, processOptions)).exitCode).toBe(0);
    expect(await stillRunning(folder)).toEqual([]);
  });

  it("leaves nothing running when the main process is killed outright", async () => {
    const { folder, startInOwnProcess } = createWorkspace();
    const main = startInOwnProcess(sh(HUNG));
    await vi.waitUntil(() => allStarted(folder), LONG_WAIT);
    main.kill("SIGKILL");
    await expect.poll(() => stillRunning(folder), LONG_WAIT).toEqual([]);
  });
});

describe("a setup or verify command", () => {
  it("returns its exit code and both streams in order, without colours", async () => {
    const { newExecutor, processOptions } = createWorkspace();
    const result = await (await newExecutor(sh("true"))).shell(
      "echo a; printf '\\033[31mb\\033[0m\\n' >&2; cat; echo c; exit 4",
      processOptions,
    );
    expect(result).toEqual({ exitCode: 4, output: "a\nb\nc\n" });
  });

  it("keeps the start and the end of long output", async () => {
    const { newExecutor, processOptions } = createWorkspace();
    const { output } = await (await newExecutor(sh("true"))).shell("seq 2000000", processOptions);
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

  it("gives an agent model keys but no GitHub credentials, and hides the keys in its answer", async () => {
    const { newExecutor, turn, folder } = createWorkspace();
    const { answer } = await (await newExecutor({ ...node(print), env: named }, env)).agent(turn());
    expect(given(folder)).toEqual([...Object.keys(models), "DATABASE", "https_proxy"]);
    for (const name of Object.keys(models)) expect(answer[name]).toBe("[redacted]");
  });

  it("gives a command neither, even when run.env names them", async () => {
    const { newExecutor, processOptions, folder } = createWorkspace();
    await (await newExecutor({ ...sh("true"), env: named }, env)).shell(`node -e "${print}"`, processOptions);
    expect(given(folder)).toEqual(["DATABASE", "https_proxy"]);
  });

  it("hides what a credential file or a proxy address holds, but not a plain database password", async () => {
    const { newExecutor, write, home } = createWorkspace();
    write(home, {
      "vertex.json": JSON.stringify({ type: "service_account", private_key: "-----X-----\nline-of-the-key\n" }),
    });
    const executor = await newExecutor(
      { ...sh("true"), env: ["PGPASSWORD"] },
      {
        GOOGLE_APPLICATION_CREDENTIALS: join(home, "vertex.json"),
        HTTPS_PROXY: "http://me:proxy-password@127.0.0.1:9",
        PGPASSWORD: "postgres",
      },
    );
    expect(executor.redact("service_account line-of-the-key proxy-password postgres")).toBe(
      "service_account [redacted] [redacted] postgres",
    );
  });
});
