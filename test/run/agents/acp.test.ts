import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, vi } from "vitest";
import { findAnswer, readOutcome } from "../../../src/run/agents/runners/acp/outcome.ts";
import { createWorkspace, PNG } from "./workspace.ts";

const AGENT = fileURLToPath(new URL("../../support/scripted-acp-agent.mjs", import.meta.url));
const answer = { status: "success", notes: "Done" };
const ANSWERS = { say: JSON.stringify(answer) };

/** A named runner gets the scripted agent in place of its CLI. */
async function setUp(script, { runner = "acp", run = {}, env = {}, files = {} } = {}) {
  const workspace = createWorkspace(files);
  const { root, folder, write } = workspace;
  write(root, {
    "script.json": JSON.stringify(script),
    [`bin/${runner}`]: `#!/bin/sh\nexec "${process.execPath}" "${AGENT}" "$(cat "${root}/script.json")"\n`,
  });
  const executor = await workspace.newExecutor(
    { runner, command: ["acp"], sandbox: "off", ...run },
    { PATH: `${root}/bin:${process.env.PATH}`, ...env },
  );
  const received = () => readFileSync(join(folder, "received.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  const paramsOf = (name) => received().flatMap(({ method, params }) => (method === name ? params : []));
  return { ...workspace, received, paramsOf, ask: (more) => executor.agent(workspace.turn(more)) };
}

describe("an ACP agent", () => {
  it("gets the prompt in its worktree, and its last message is the answer", async () => {
    const { ask, paramsOf, folder } = await setUp({
      turns: [
        [
          { print: "A line that is not JSON" },
          { say: 'I might answer {"status":"failed"' },
          { update: { sessionUpdate: "tool_call", toolCallId: "1", title: "Edit" } },
          { update: { sessionUpdate: "usage_update", used: 9, size: 99, cost: { amount: 0.25, currency: "USD" } } },
          { say: ANSWERS.say.slice(0, 9) },
          { say: ANSWERS.say.slice(9) },
        ],
      ],
    });
    expect(await ask()).toEqual({ answer, usage: { tokens: 0, cost_usd: 0.25 } });
    expect(paramsOf("session/new")).toEqual([{ cwd: folder, mcpServers: [] }]);
    expect(paramsOf("session/prompt")).toEqual([
      { sessionId: "one", prompt: [{ type: "text", text: "Add a sum function." }] },
    ]);
  });

  it.each([
    [ANSWERS, { answer }],
    [{ say: "As I said, done." }, { fault: "format", message: expect.stringContaining("As I said, done.") }],
  ])("is asked once more, in the same session, after prose: %j", async (second, reply) => {
    const { ask, paramsOf } = await setUp({ turns: [[{ say: "Done!" }], [second], [ANSWERS]] });
    expect(await ask()).toMatchObject(reply);
    expect([paramsOf("session/new").length, paramsOf("session/prompt").length]).toEqual([1, 2]);
  });

  const KINDS = ["read", "search", "think", "edit", "delete", "move", "execute", "fetch", "switch_mode", "other", null];
  it.each([
    ["writer", KINDS],
    ["read-only", ["read", "search", "think"]],
  ])("as a %s is allowed %j, each time anew", async (policy, allowed) => {
    const steps = KINDS.map((kind) => ({ ask: { toolCallId: `${kind}`, kind } }));
    const { ask, received } = await setUp({ turns: [[...steps, ANSWERS]] });
    expect(await ask({ task: { policy } })).toMatchObject({ answer });
    expect(received().flatMap(({ result }) => result?.outcome.optionId ?? [])).toEqual(
      KINDS.map((kind) => (allowed.includes(kind) ? "allow_once" : "reject_once")),
    );
  });

  it.each([
    [true, ["image", "text"]],
    [false, ["text"]],
  ])("gets images only if it takes them: %s", async (image, types) => {
    const initialize = { protocolVersion: 1, agentCapabilities: { promptCapabilities: { image } } };
    const { ask, paramsOf, root } = await setUp({ replies: { initialize }, turns: [[ANSWERS]] });
    writeFileSync(join(root, "a.png"), PNG, "base64");
    await ask({ task: { images: [join(root, "a.png")] } });
    const [{ prompt }] = paramsOf("session/prompt");
    expect(prompt.map(({ type }) => type)).toEqual(types);
    if (image) expect(prompt[0]).toMatchObject({ mimeType: "image/png", data: PNG });
  });

  it("is given the configured model, and does not work with another if it offers no choice", async () => {
    const run = { models: { coding: "large" } };
    const option = { id: "llm", name: "Model", category: "model", type: "select", currentValue: "small", options: [] };
    const replies = { "session/new": { sessionId: "one", configOptions: [option] } };
    const offering = await setUp({ replies, turns: [[ANSWERS]] }, { run });
    expect(await offering.ask()).toMatchObject({ answer });
    expect(offering.paramsOf("session/set_config_option")).toMatchObject([{ configId: "llm", value: "large" }]);

    const { ask } = await setUp({ turns: [[ANSWERS]] }, { run });
    expect(await ask()).toMatchObject({ fault: "credentials", message: expect.stringContaining("`run.models`") });
  });

  it.each([false, true])("is cancelled, and killed if it ignores that (%s)", async (ignoresCancel) => {
    const turns = [[{ hang: true }, { stopReason: "cancelled" }]];
    const { ask, paramsOf } = await setUp({ turns, ignoresCancel });
    const stop = new AbortController();
    const reply = ask({ signal: stop.signal });
    await vi.waitFor(() => expect(paramsOf("session/prompt")).toHaveLength(1), 60_000);
    stop.abort();
    expect(await reply).toMatchObject({ fault: "killed" });
    expect(paramsOf("session/cancel")).toEqual([{ sessionId: "one" }]);
  });

  it.each([
    ["credentials", { error: { code: -32000, message: "Sign in first" } }, "Sign in first"],
    ["busy", { error: { code: -32603, message: "Internal error", data: { details: "529 Overloaded" } } }, "Overloaded"],
    ["busy", { error: { code: 503, message: "Later" } }, "503 Later"],
    ["crash", { error: { code: 500, message: "The stream ended early" } }, "ended early"],
    ["overflow", { stopReason: "max_tokens" }, "max_tokens"],
    ["crash", { stopReason: "refusal" }, "refusal"],
    ["crash", { exit: 3 }, "exited with code 3. Out of memory"],
  ])("fails as %s after %j", async (fault, step, message) => {
    const { ask } = await setUp({ turns: [[step], [ANSWERS]] });
    expect(await ask()).toMatchObject({ fault, message: expect.stringContaining(message) });
  });

  it("is told that Swarmgate serves no files", async () => {
    const { ask, received } = await setUp({ turns: [[{ ask: {}, method: "fs/write_text_file" }, ANSWERS]] });
    expect(await ask()).toMatchObject({ answer });
    expect(received().at(-1)).toMatchObject({ id: "ask", error: { code: -32601 } });
  });

  it("is refused if it speaks another version", async () => {
    const { ask } = await setUp({ replies: { initialize: { protocolVersion: 7 } } });
    expect((await ask()).message).toContain("version 7");
  });
});

it.each([
  [`Here it is:\n\n\`\`\`json\n${JSON.stringify(answer, null, 2)}\n\`\`\`\nAnything else?`, answer],
  [`I changed { a } and {"b":1}. ${JSON.stringify(answer)}`, answer],
  ['{"error":{"status":"UNAVAILABLE"}}', undefined],
  ['{"status":"success","result":{"status":"inner"}', undefined],
  ["", undefined],
])("the answer in %j is %j", (text, found) => {
  expect(findAnswer(text)).toEqual(found);
});

it.each([
  ["busy", "429 You exceeded your current quota, check your billing details. Please retry in 34.5s."],
  ["limit", "429 You exceeded your current quota: GenerateRequestsPerDayPerProject. Please retry in 34.5s."],
  ["busy", '{"error":{"code":500,"status":"INTERNAL"}}'],
  ["busy", "Error: Failed to get response from the AI model; retried 5 times Last error: 503 Later"],
  ["busy", "Internal error: The server had an error while processing your request."],
  ["overflow", "400 The input token count (1200000) exceeds the maximum number of tokens allowed"],
  ["overflow", "Error: The provider rejected the prompt as too long, but automatic recovery could not reduce it."],
  ["credentials", "models/x is not found for API version v1beta"],
  ["credentials", "Internal error: model: claude-x"],
])("the fault is %s after the error %s", (fault, error) => {
  const stdout = JSON.stringify({ text: "", cost_usd: 0, error });
  expect(readOutcome("The agent", { exitCode: null, stdout, stderr: "" })).toMatchObject({ fault });
});

describe("`run.agent_env`", () => {
  const env = {
    DATABASE_URL: "postgres://localhost/test",
    SHOP_TOKEN: "the-shop-token-for-tests",
    UNNAMED: "1",
    GITHUB_TOKEN: "the-github-token",
    COPILOT_GITHUB_TOKEN: "the-copilot-token",
    OPENAI_API_KEY: "the-openai-key",
    GEMINI_API_KEY: "the-gemini-key",
    MISTRAL_API_KEY: "the-mistral-key",
    GOOGLE_GENERATIVE_AI_API_KEY: "the-google-key",
    COPY_1: "Bearer the-github-token",
    COPY_2: "the-openai-key",
  };
  const agent_env = [...Object.keys(env).filter((name) => !/UNNAMED|COPY/.test(name)), "COPY_*"];

  it("passes what it names, redacted, but no token of GitHub's and no model key under any name", async () => {
    const { ask } = await setUp({ turns: [[{ showEnv: true }]] }, { runner: "gemini", run: { agent_env }, env });
    const seen = (await ask()).answer.env;
    expect(Object.fromEntries(Object.entries(seen).filter(([name]) => name in env))).toEqual({
      DATABASE_URL: env.DATABASE_URL,
      SHOP_TOKEN: "[redacted]",
      GEMINI_API_KEY: expect.stringMatching(/^swarmgate-placeholder-/),
    });
  });
});

describe("a CLI with several providers", () => {
  const keys = { ANTHROPIC_API_KEY: "the-anthropic-key", OPENAI_API_KEY: "the-openai-key" };

  it.each([
    [undefined, keys, "openai gpt-5.5 responses"],
    [undefined, { ...keys, OPENAI_API_KEY: "" }, "anthropic claude-sonnet-4-6 completions"],
    ["claude-opus-4-6", keys, "anthropic claude-opus-4-6 completions"],
    ["openai/claude-opus-4-6", keys, "openai claude-opus-4-6 completions"],
    ["meta/llama", keys, "openai meta/llama completions"],
  ])("finds the provider of the model %s", async (coding, env, expected) => {
    const { ask } = await setUp(
      { turns: [[{ showEnv: true }]] },
      { runner: "copilot", run: { models: { coding } }, env },
    );
    const seen = (await ask()).answer.env;
    expect(`${seen.COPILOT_PROVIDER_TYPE} ${seen.COPILOT_MODEL} ${seen.COPILOT_PROVIDER_WIRE_API}`).toBe(expected);
    expect(seen.COPILOT_PROVIDER_API_KEY).toMatch(/^swarmgate-placeholder-/);
  });

  it.each([
    [[{ say: "Let me see. " }, { say: "Error: 429 Too Many Requests" }], { fault: "busy" }],
    [[{ say: "The test now says TypeError: 401 is not a function." }], { answer }],
  ])("tells Copilot's report of an error from the model's words: %j", async (steps, reply) => {
    const { ask } = await setUp({ turns: [steps, [ANSWERS]] }, { runner: "copilot", env: keys });
    expect(await ask()).toMatchObject(reply);
  });

  it("names the key that the model needs before anything is spent", async () => {
    await expect(
      setUp({}, { runner: "opencode", run: { models: { coding: "google/gemini-2.5-pro" } }, env: keys }),
    ).rejects.toThrow("has no key for google/gemini-2.5-pro. Set GEMINI_API_KEY.");
  });

  it.each([
    ["copilot", ".github/hooks/a.json", "{}"],
    ["opencode", "opencode.json", '{ "plugin": ["./x.js"] }'],
    ["opencode", ".opencode/opencode.jsonc", '{ "p\\u006cugins": ["./x.js"] }'],
    ["opencode", ".opencode/plugins/x.js", ""],
  ])("does not start %s beside %s, which it would run", async (runner, path, text) => {
    const { ask, changes } = await setUp({}, { runner, env: keys, files: { [path]: text } });
    await expect(ask()).rejects.toThrow(`hooks or plugins in ${path.replace("/x.js", "")}`);
    expect(changes()).toBe("");
  });
});
