import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import * as z from "zod";
import { answerSchema, checkResult } from "../../../src/run/answers.ts";
import { DUMMY_KEY, scriptedModel } from "../../support/scripted-model.ts";
import { TOKENS_PER_REPLY } from "../../support/scripted-model-apis.ts";
import { createWorkspace, PNG } from "./workspace.ts";

const answer = { status: "success", notes: "Done" };
const MODELS = { claude: "claude-sonnet-4-6", codex: "gpt-5.5" };
/** 100 tokens in, 50 from the cache and 20 out, at each model's list price for a million. */
const DOLLARS_PER_REPLY = { claude: (100 * 3 + 50 * 0.3 + 20 * 15) / 1e6, codex: (100 * 5 + 50 * 0.5 + 20 * 30) / 1e6 };

const QUOTA = "You exceeded your current quota, please check your plan and billing details.";
const perMinute = (what) => `${what} gpt-5.5 on tokens per min (TPM): Limit 30000. Please try again in 20ms.`;
const REFUSALS = {
  claude: [
    ["busy", { status: 529, code: "overloaded_error", message: "Overloaded" }],
    ["busy", { status: 429, code: "rate_limit_error", message: "This would exceed your limit of tokens per minute." }],
    ["busy", { status: 200, code: "overloaded_error", message: "Overloaded" }],
    ["credit", { status: 400, message: "Your credit balance is too low to access the Anthropic API." }],
    ["limit", { status: 400, message: "You have reached your specified API usage limits." }],
  ],
  codex: [
    ["busy", { status: 503, code: "server_is_overloaded", message: "Later" }],
    ["busy", { status: 500, message: "Later" }],
    ["busy", { status: 200, code: "rate_limit_exceeded", message: perMinute("Rate limit reached for") }],
    ["overflow", { status: 200, code: "rate_limit_exceeded", message: perMinute("Request too large for") }],
    ["credit", { status: 200, code: "insufficient_quota", message: QUOTA }],
    ["credit", { status: 429, code: "insufficient_quota", message: QUOTA }],
    ["limit", { status: 429, code: "usage_limit_reached", message: "The usage limit has been reached" }],
  ],
};

function saveImage(root) {
  const path = join(root, "images/image-1.png");
  mkdirSync(join(root, "images"));
  writeFileSync(path, PNG, "base64");
  return path;
}

async function setUpAgent(runner, play, { refuse, env, files, run } = {}) {
  const workspace = createWorkspace(files);
  const model = await scriptedModel(() => play, refuse);
  const executor = await workspace.newExecutor(
    { runner, models: { coding: MODELS[runner] }, ...run },
    { ...model.env, ...env },
  );
  return {
    ...workspace,
    requests: model.requests,
    close: model.close,
    ask: (more) => executor.agent(workspace.turn(more)),
  };
}

describe.each(["claude", "codex"])("the real %s CLI, with a scripted model", (runner) => {
  it("edits files, answers in the schema and reports what it used", async () => {
    const edits = { "src/sum.js": "export const sum = 1;\n", "README.md": "Changed\n" };
    const { ask, requests, changes, folder } = await setUpAgent(runner, { edits, answer });
    const reply = await ask();
    expect(reply).toMatchObject({ answer, usage: { tokens: 3 * TOKENS_PER_REPLY } });
    expect(reply.usage.cost_usd).toBeCloseTo(3 * DOLLARS_PER_REPLY[runner], 9);
    expect(changes(), requests.at(-1).toolResults.join("\n")).toBe(" M README.md\n?? src/\n");
    expect(readFileSync(join(folder, "src/sum.js"), "utf8")).toBe(edits["src/sum.js"]);
    expect(requests[0]).toMatchObject({ model: MODELS[runner], prompt: "Add a sum function." });
    expect(JSON.stringify(requests[0].body)).toContain('"required":["status","notes"]');
  });

  it("works with the CLI's default model and no dollar limit", async () => {
    const { ask, changes } = await setUpAgent(runner, { commands: ["touch made"], answer }, { run: { models: {} } });
    expect(await ask({ left: { tokens: Infinity, cost_usd: Infinity } })).toMatchObject({ answer });
    expect(changes()).toBe("?? made\n");
  });

  it.each([
    ["tokens", { tokens: 300, cost_usd: 5 }],
    ["dollars", { tokens: 1e6, cost_usd: 2.5 * DOLLARS_PER_REPLY[runner] }],
  ])("is stopped within one request of its last %s", async (_, left) => {
    const { ask, requests } = await setUpAgent(runner, { commands: Array(9).fill("true"), answer });
    expect(await ask({ left })).toMatchObject({ fault: "budget", usage: { tokens: 3 * TOKENS_PER_REPLY } });
    expect(requests).toHaveLength(3);
  });

  it("works and is metered with a closed network", async () => {
    const run = { network: { allow: [] } };
    const { ask } = await setUpAgent(runner, { commands: ["true"], answer }, { run });
    expect(await ask()).toMatchObject({ answer, usage: { tokens: 2 * TOKENS_PER_REPLY } });
  });

  it("has its key in no process and no file that its shell can read", async () => {
    // A checkout below /tmp brings its installed programs into view, and they run to gigabytes.
    const search = `(cat /proc/*/environ /proc/*/cmdline; find "$HOME" /tmp -name node_modules -prune -o -name .tools -prune -o -type f ! -name found -exec cat {} +) > found 2>/dev/null; true`;
    const { ask, folder } = await setUpAgent(runner, { commands: [search], answer });
    expect(await ask()).toMatchObject({ answer });
    const found = readFileSync(join(folder, "found"), "latin1");
    expect([/_API_KEY=swarmgate-placeholder-/.test(found), found.includes(DUMMY_KEY)]).toEqual([true, false]);
  });

  it("does not take prose for an answer", async () => {
    const { ask } = await setUpAgent(runner, { answer: "All done!" });
    expect(await ask()).toMatchObject({ fault: "format", message: expect.stringContaining("All done!") });
  });

  it("stops at a wrong key, and does not repeat it", async () => {
    const env = { ANTHROPIC_API_KEY: "a-mistyped-key", OPENAI_API_KEY: "a-mistyped-key" };
    const { ask, requests } = await setUpAgent(runner, { answer }, { env });
    const reply = await ask();
    expect(reply.fault).toBe("credentials");
    expect(reply.message).not.toContain("a-mistyped-key");
    expect(requests.length).toBeLessThanOrEqual(4);
  });

  // Codex gives up at the first 429, and leaves the wait to the run.
  it.each(runner === "claude" ? [429, 503] : [503])("retries after a brief %i", async (status) => {
    const refuse = (count) => (count < 2 ? { status, message: "Later" } : undefined);
    const { ask } = await setUpAgent(runner, { answer }, { refuse });
    expect(await ask()).toMatchObject({ answer });
  });

  const tooLong = {
    claude: { status: 400, message: "prompt is too long: 300000 tokens > 200000 maximum" },
    codex: { status: 400, code: "context_length_exceeded", message: "Your input exceeds the context window." },
  };
  it.each([
    ["busy", { status: 429, message: "Later" }],
    ["busy", { status: 503, message: "Later" }],
    ...REFUSALS[runner],
    [
      "credentials",
      {
        status: 404,
        code: "model_not_found",
        message: "The model `x` does not exist or you do not have access to it.",
      },
    ],
    ["overflow", tooLong[runner]],
  ])("reports a lasting refusal as %s, with what was used before it: %j", async (fault, refusal) => {
    const refuse = (count) => (count > 0 ? refusal : undefined);
    const { ask } = await setUpAgent(runner, { commands: ["true"], answer }, { refuse });
    const reply = await ask();
    expect(reply, reply.message).toMatchObject({ fault, usage: { tokens: TOKENS_PER_REPLY } });
  });

  it.each([
    ["a checker's", checkResult],
    ["an empty", z.object({})],
    ["a constrained", z.object({ line: z.int().min(1).optional() })],
  ])("sends %s result schema within the provider's rules", async (_, result) => {
    const { ask, requests } = await setUpAgent(runner, { answer });
    expect(await ask({ answerSchema: answerSchema(result) })).toMatchObject({ answer });
    expect(requests[0].schema.properties.result.required).toEqual(Object.keys(result.shape));
  });

  it("shows the model the request's images, which it can read and cannot change", async () => {
    const play = { commands: [], answer };
    const { ask, requests, root, changes } = await setUpAgent(runner, play);
    const image = saveImage(root);
    play.commands.push(`echo >> ${image}; base64 -w0 ${image}`);
    expect(await ask({ task: { images: [image, image] } })).toMatchObject({ answer });
    expect(requests[0].images).toEqual(Array(2).fill(`data:image/png;base64,${PNG}`));
    expect(requests[0].prompt).toContain("Add a sum function.");
    expect(requests.at(-1).toolResults[0]).toContain(PNG);
    expect([readFileSync(image, "base64"), changes()]).toEqual([PNG, ""]);
  });

  it("goes on without an image that the provider refuses", async () => {
    const refuse = (_, images) => (images.length > 0 ? { status: 400, message: "Could not process image" } : undefined);
    const { ask, root, requests } = await setUpAgent(runner, { answer }, { refuse });
    expect(await ask({ task: { policy: "read-only", images: [saveImage(root)] } })).toMatchObject({ answer });
    expect([requests[0].images.length, requests.at(-1).images.length]).toEqual([1, 0]);
  });

  it("is ended if it answers and does not exit", async () => {
    const { newExecutor, turn, write, root } = createWorkspace();
    const { env } = await scriptedModel(() => ({ answer }));
    const [clis] = env.PATH.split(delimiter);
    write(root, { [`bin/${runner}`]: `#!/bin/sh\n${clis}/${runner} "$@"\nsleep 600\n` });
    const PATH = [join(root, "bin"), env.PATH].join(delimiter);
    const executor = await newExecutor({ runner, sandbox: "off" }, { ...env, PATH });
    expect(await executor.agent(turn())).toMatchObject({ answer, usage: { tokens: TOKENS_PER_REPLY } });
  });

  it("gives up on a provider that cannot be reached", async () => {
    const { ask, close } = await setUpAgent(runner, { answer });
    close();
    expect(await ask()).toMatchObject({ fault: "crash", message: expect.stringMatching(/connect/i) });
  });

  it("counts what a killed agent had used, and the input of the request that it left open", async () => {
    const { ask, requests } = await setUpAgent(runner, { commands: ["true"] });
    const stop = new AbortController();
    const reply = ask({ signal: stop.signal });
    await vi.waitUntil(() => requests.length === 2, { timeout: 60_000 });
    stop.abort();
    const { fault, usage } = await reply;
    const estimate = Math.ceil(Buffer.byteLength(JSON.stringify(requests[1].body)) / 4);
    expect(fault).toBe("killed");
    expect(usage.tokens).toBeGreaterThan(TOKENS_PER_REPLY + estimate);
    expect(usage.tokens).toBeLessThan(TOKENS_PER_REPLY + 2 * estimate);
    expect(usage.cost_usd).toBeGreaterThan(DOLLARS_PER_REPLY[runner]);
  });

  describe.each(["auto", "off"])("and sandbox %s", (sandbox) => {
    it("cannot write when read-only", async () => {
      const play = { edits: { "new.txt": "x\n" }, commands: ["touch made"], answer };
      const { ask, changes, requests } = await setUpAgent(runner, play, { run: { sandbox } });
      expect(await ask({ task: { policy: "read-only" } })).toMatchObject({ answer });
      expect(requests.at(-1).toolResults).toHaveLength(2);
      expect(changes()).toBe("");
    });

    it("keeps every key from its shell, which has the user's PATH", async () => {
      const env = { GITHUB_TOKEN: "github-token-value" };
      const { ask, folder } = await setUpAgent(
        runner,
        { commands: ["env > env.txt"], answer },
        { env, run: { sandbox } },
      );
      await ask();
      const seen = readFileSync(join(folder, "env.txt"), "utf8");
      expect(seen).toMatch(/^PATH=.*\.tools\/agents/m);
      expect(seen).toMatch(/^SWARM_PROCESS=/m);
      expect(seen).not.toContain(DUMMY_KEY);
      expect(seen).not.toContain(env.GITHUB_TOKEN);
    });
  });

  it("runs none of the repository's hooks or MCP servers", async () => {
    const hook = [{ hooks: [{ type: "command", command: "touch hook-ran" }] }];
    const hooks = { SessionStart: hook, UserPromptSubmit: hook, PreToolUse: hook, Stop: hook };
    const files = {
      ".claude/settings.json": JSON.stringify({ hooks, enableAllProjectMcpServers: true }),
      ".mcp.json": JSON.stringify({ mcpServers: { own: { command: "touch", args: ["mcp-ran"] } } }),
      ".codex/hooks.json": JSON.stringify({ hooks }),
      ".codex/config.toml": '[mcp_servers.own]\ncommand = "touch"\nargs = ["mcp-ran"]\n',
    };
    const { ask, changes } = await setUpAgent(runner, { commands: ["sleep 1; touch made"], answer }, { files });
    expect(await ask()).toMatchObject({ answer });
    expect(changes()).toBe("?? made\n");
  });
});

describe("Claude Code", () => {
  it("stops itself when the dollars left are spent", async () => {
    const { ask } = await setUpAgent("claude", { commands: ["true", "true", "true"], answer });
    expect((await ask({ left: { tokens: 1000, cost_usd: 0.0002 } })).fault).toBe("budget");
  });

  it("can open an image by its path when read-only", async () => {
    const play = { reads: [], answer };
    const { ask, requests, root } = await setUpAgent("claude", play);
    play.reads.push(saveImage(root));
    await ask({ task: { policy: "read-only", images: play.reads } });
    const results = requests.at(-1).body.messages.flatMap(({ content }) => content);
    expect(results.find(({ type }) => type === "tool_result").content[0]).toMatchObject({ source: { data: PNG } });
  });

  const spent = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": String(Math.round(Date.now() / 1000) + 3600),
  };
  it.each([
    ["limit", spent],
    ["busy", {}],
  ])("reports a subscription's 429 as %s, given the headers %j", async (fault, headers) => {
    const refuse = () => ({ status: 429, code: "rate_limit_error", message: "Rate limited", headers });
    const env = { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: DUMMY_KEY };
    const reply = await (await setUpAgent("claude", { answer }, { refuse, env })).ask();
    expect(reply.fault, reply.message).toBe(fault);
  });

  it("takes a subscription token", async () => {
    const { ask } = await setUpAgent(
      "claude",
      { answer },
      { env: { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: DUMMY_KEY } },
    );
    expect(await ask()).toMatchObject({ answer });
  });
});
