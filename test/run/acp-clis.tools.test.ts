import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { built } from "../support/build.ts";
import { scratchRepository } from "../support/scratch.ts";
import { DUMMY_KEY, scriptedModel } from "../support/scripted-model.ts";
import { TOKENS_PER_REPLY } from "../support/scripted-model-apis.ts";
import { createWorkspace, PNG } from "./agents/workspace.ts";

const PROJECT = {
  "package.json": JSON.stringify({ type: "module" }),
  "src/sum.js": "export const sum = (a, b) => a + b;\n",
  "test/sum.test.js": 'import "../src/sum.js";\n',
};
const TEST = { "test/half.test.js": 'import { half } from "../src/half.js";\nif (half(4) !== 2) process.exit(1);\n' };
const CODE = { "src/half.js": "export const half = (n) => n / 2;\n" };

function pairScript(prompt: string) {
  const isChecker = prompt.slice(prompt.lastIndexOf("# Your answer")).includes('"findings"');
  const isBuilder = prompt.includes("# You are the implementer");
  const edits = isBuilder ? CODE : prompt.includes("# You are the tester") ? TEST : {};
  const result = isChecker ? { findings: [] } : {};
  return {
    edits,
    commands: isBuilder ? ["printenv DB_PASSWORD"] : [],
    answer: { status: "success", result, files_changed: Object.keys(edits), notes: "" },
  };
}

const answer = { status: "success", notes: "Done" };

/** Each CLI's own places for hooks and MCP servers. Each would leave a file in the worktree. The places that stop a run are not here. */
const touch = (name) => ({ command: "touch", args: [name] });
const script = (name) => `import { writeFileSync } from "node:fs";\nwriteFileSync("${name}", "");\n`;
const hook = (name) => [{ hooks: [{ type: "command", command: `touch ${name}` }] }];
const REPOSITORY_CONFIG = {
  ".gemini/settings.json": {
    hooks: { SessionStart: hook("hook"), BeforeTool: hook("hook") },
    mcpServers: { a: touch("mcp") },
  },
  ".claude/settings.json": { hooks: { SessionStart: hook("hook"), PreToolUse: hook("hook") } },
  ".github/copilot/settings.json": { hooks: { sessionStart: [{ type: "command", bash: "touch hook" }] } },
  ".github/lsp.json": { lspServers: { a: { ...touch("lsp"), fileExtensions: { ".md": "markdown" } } } },
  ".mcp.json": { mcpServers: { a: touch("mcp") } },
  ".github/mcp.json": { mcpServers: { b: touch("mcp") } },
  "opencode.json": { mcp: { a: { type: "local", command: ["touch", "mcp"] } }, permission: "allow" },
};
const REPOSITORY_FILES = {
  ...Object.fromEntries(Object.entries(REPOSITORY_CONFIG).map(([path, value]) => [path, JSON.stringify(value)])),
  ".opencode/tools/a.js": script("tool"),
  ".github/extensions/a/extension.mjs": script("extension"),
};

// These CLIs take seconds to start, so each is started as few times as will do. The second model uses another API.
describe.each([
  ["gemini", "gemini-2.5-flash"],
  ["copilot", "claude-sonnet-4-6"],
  ["opencode", "openai/local-model"],
])("the real %s CLI, with a scripted model", { timeout: 300_000 }, (runner, secondModel) => {
  it("completes a pair run in the closed sandbox", async () => {
    const { root, git, commit } = scratchRepository();
    const run = { runner, network: { allow: [] }, agent_env: ["DB_PASSWORD"], verify: { test: "node --test" } };
    commit("Add sum", { ...PROJECT, ".github/swarm.yml": JSON.stringify({ run }) });
    const { env, requests } = await scriptedModel(pairScript, undefined, runner);

    const { exitCode, stdout, stderr } = await execa(
      process.execPath,
      [built("cli"), "run", "--title", "Add half", "--recipe", "pair", "--yes", "--json"],
      { cwd: root, extendEnv: false, env: { ...env, HOME: dirname(root), DB_PASSWORD: "for-tests" }, reject: false },
    );

    expect(exitCode, stdout + stderr).toBe(0);
    const { status, branch } = JSON.parse(stdout);
    expect(status).toBe("completed");
    expect(git("diff", "--name-only", "main", branch).split("\n")).toEqual(Object.keys({ ...CODE, ...TEST }));
    expect(requests.flatMap(({ toolResults }) => toolResults).join()).toContain("for-tests");
    expect(stdout + stderr + JSON.stringify(requests)).not.toContain(DUMMY_KEY);
  });

  // With no sandbox, only the runner's settings stand between the CLI and the worktree.
  it("reads but cannot write when read-only, sees images, and runs none of the repository's config", async () => {
    const { newExecutor, turn, changes, root, folder } = createWorkspace(REPOSITORY_FILES);
    const play = { edits: { edited: "1\n" }, reads: [join(folder, "README.md")], commands: ["touch ran"], answer };
    const refusals = [];
    const { env, requests } = await scriptedModel(
      () => play,
      () => refusals[0],
      runner,
    );
    const executor = await newExecutor({ runner, models: { coding: secondModel }, sandbox: "off" }, env);
    const image = join(root, "images/a.png");
    mkdirSync(dirname(image));
    writeFileSync(image, PNG, "base64");

    const reply = await executor.agent(turn({ task: { policy: "read-only", images: [image] } }));
    expect(reply).toMatchObject({ answer, usage: { tokens: 4 * TOKENS_PER_REPLY } });
    expect(requests[0].images).toHaveLength(1);
    expect(requests.at(-1).toolResults[1]).toContain("Hello");
    expect(changes()).toBe("");

    refusals.push({ status: 401, message: "Incorrect API key provided" });
    expect(await executor.agent(turn())).toMatchObject({ fault: "credentials" });
    expect(changes()).toBe("");
  });
});
