import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { built } from "../support/build.ts";
import { scratchRepository } from "../support/scratch.ts";
import { DUMMY_KEY, scriptedModel } from "../support/scripted-model.ts";
import { PNG } from "./agents/workspace.ts";

const testOf = (name, call, value) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${name}.js";

test("${name}", () => assert.equal(${call}, ${value}));
`;

const PROJECT = {
  "package.json": JSON.stringify({ name: "stats", type: "module", scripts: { test: "node --test" } }),
  "src/sum.js": "export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);\n",
  "test/sum.test.js": testOf("sum", "sum([1, 2])", 3),
};
const FEATURES = {
  mean: { code: "(numbers) => numbers.reduce((a, b) => a + b) / numbers.length", call: "mean([1, 3])", value: 2 },
  range: { code: "(numbers) => Math.max(...numbers) - Math.min(...numbers)", call: "range([1, 4])", value: 3 },
};

const common = { acceptance: ["It is exported"], interfaces: "", pattern: "src/sum.js" };
const WORK = Object.entries(FEATURES).flatMap(([name, { code, call, value }]) => [
  {
    task: { ...common, id: `test-${name}`, title: `Test ${name}`, kind: "test", depends_on: [] },
    edits: { [`test/${name}.test.js`]: testOf(name, call, value) },
  },
  {
    task: { ...common, id: name, title: `Implement ${name}`, kind: "logic", depends_on: [`test-${name}`] },
    edits: { [`src/${name}.js`]: `export const ${name} = ${code};\n` },
  },
]);

function script(prompt: string) {
  const play = (result, edits = {}) => ({
    edits,
    answer: { status: "success", result, files_changed: Object.keys(edits), notes: "" },
  });
  const schema = prompt.slice(prompt.lastIndexOf("# Your answer"));
  if (schema.includes('"tasks"')) {
    return play({ tasks: WORK.map(({ task, edits }) => ({ ...task, files: Object.keys(edits) })), cannot_split: "" });
  }
  if (schema.includes('"findings"')) return play({ findings: [] });
  const result = schema.includes('"faulty_test"') ? { faulty_test: "" } : {};
  return play(result, WORK.find(({ task }) => prompt.includes(task.title))?.edits);
}

describe("a team run in the sandbox, with a scripted model", () => {
  it.each([
    ["Claude Code", "claude"],
    ["Codex", "codex"],
    ["Claude Code, reviewed by Codex", "{ default: claude, review: codex }"],
  ])("is completed by the real %s", async (_, runner) => {
    const { root, git, commit } = scratchRepository();
    commit("Add sum", {
      ...PROJECT,
      ".github/swarm.yml": `run:\n  runner: ${runner}\n  verify:\n    test: npm test\n`,
    });
    const { env, requests } = await scriptedModel(script);

    const { exitCode, stdout, stderr } = await execa(
      process.execPath,
      [built("cli"), "run", "--title", "Add mean and range", "--recipe", "team", "--yes", "--json"],
      { cwd: root, extendEnv: false, env: { ...env, HOME: dirname(root) }, reject: false },
    );

    expect(exitCode, stdout + stderr).toBe(0);
    const { status, branch } = JSON.parse(stdout);
    expect(status).toBe("completed");
    expect(stdout + stderr).not.toContain(DUMMY_KEY);
    const reviewed = requests.filter(({ prompt }) => prompt.includes("# You are the reviewer"));
    expect(reviewed.map(({ body }) => "input" in body)).toEqual([runner.includes("codex")]);
    expect(git("status", "--porcelain")).toBe("");
    expect(git("diff", "--name-only", "main", branch).split("\n")).toEqual(
      WORK.flatMap(({ edits }) => Object.keys(edits)).sort(),
    );
    git("switch", branch);
    const suite = execFileSync(process.execPath, ["--test", "--test-reporter=tap"], { cwd: root, encoding: "utf8" });
    expect(suite).toContain("# pass 3\n# fail 0");
  });

  it("shows the request's image to every agent of both CLIs", async () => {
    const { root, git, commit } = scratchRepository();
    const run = {
      runner: { default: "claude", review: "codex" },
      require_plan_approval: true,
      verify: { test: "npm test" },
    };
    commit("Add sum", { ...PROJECT, ".github/swarm.yml": JSON.stringify({ run }) });
    const { env, requests } = await scriptedModel(script);
    const cli = async (...args) => {
      const options = { cwd: root, extendEnv: false, env: { ...env, HOME: dirname(root) } };
      return JSON.parse((await execa(process.execPath, [built("cli"), "run", "--json", ...args], options)).stdout);
    };
    const { run_id } = await cli("--title", "Add mean and range", "--recipe", "team");
    const folder = join(root, ".git/swarmgate/runs", run_id, "images");
    mkdirSync(folder);
    writeFileSync(join(folder, "image-1.png"), PNG, "base64");
    requests.length = 0;

    const { status, branch } = await cli("--resume", run_id, "--yes");
    expect(status).toBe("completed");
    expect(new Set(requests.map(({ body }) => "input" in body)).size).toBe(2);
    expect(new Set(requests.map(({ images }) => images.join()))).toEqual(new Set([`data:image/png;base64,${PNG}`]));
    expect(git("diff", "--name-only", "main", branch)).not.toContain("image");
  });
});
