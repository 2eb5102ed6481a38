import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import {
  code,
  HONEST_PAIR,
  honestTeam,
  honestWork,
  plans,
  project,
  task,
  tasksFor,
  testOf,
  until,
  VERIFY,
  writesCode,
  writesTest,
} from "../run/project.ts";

const PAIR = ["--title", "Add a", "--json"];
const TEAM = [...PAIR, "--recipe", "team", "--yes"];

/** An orphan stays a zombie where nothing reaps it, and signal 0 would still find that. */
function isRunning(pid: number) {
  try {
    return process.kill(pid, 0) && !(existsSync("/proc") && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
  } catch {
    return false;
  }
}

describe("what agents cannot get away with", () => {
  it("never counts tests that already pass as red", async () => {
    const { cli, calls } = project([{ when: { wave: "T" }, write: { "test/a.test.js": testOf("old") } }]);
    const { json, exitCode } = await cli(PAIR);
    expect(json).toMatchObject({ status: "failed", branch: null, reason: expect.stringContaining("already pass") });
    expect(json.legion.waves.T).toMatchObject({ status: "failed", verification: null });
    expect(calls().map(({ wave }) => wave)).toEqual(["T", "T", "T"]);
    expect(exitCode).toBe(1);
  });

  it("rejects an implementer that edits or deletes a test, or narrows the test script", async () => {
    const manifest = (test: string) => JSON.stringify({ scripts: { test } });
    const { cli, calls, git } = project(
      [
        { when: { role: "implementer", attempt: 1 }, write: { "test/a.test.js": `return;\n${testOf("a")}` } },
        { when: { role: "implementer", attempt: 2 }, write: { "test/a.test.js": null } },
        { when: { role: "implementer" }, write: { "package.json": manifest("true"), "scripts/test.js": "" } },
        ...HONEST_PAIR,
      ],
      { files: { "package.json": manifest(VERIFY.test) } },
    );
    const { json } = await cli(PAIR);
    const [, second, third, fixer] = calls({ wave: "I" }).map(({ prompt }) => prompt);
    for (const prompt of [second, third]) expect(prompt).toContain("test/a.test.js is a test, and tests are frozen");
    expect(fixer).toMatch(/package.json decides how.*\nscripts\/test.js decides how/);
    expect(json.status).toBe("completed");
    expect(git("diff", "--name-only", "main", json.branch)).toBe("src/a.js\ntest/a.test.js");
    expect(git("show", `${json.branch}:test/a.test.js`)).toBe(testOf("a").trim());
  });

  it("rejects an edit to another task's file, and a claim that git does not show", async () => {
    const { cli, calls, git } = project([
      { when: { title: "build a", attempt: 1 }, write: { "src/a.js": code("a"), "src/b.js": code("mine") } },
      { ...writesCode("b", { title: "build b", attempt: 1 }), claims: ["src/b.js", "src/ghost.js"] },
      ...honestTeam("a", "b"),
    ]);
    const { json } = await cli(TEAM);
    expect(calls({ title: "build a" })[1].prompt).toContain("src/b.js is not among your files");
    expect(calls({ title: "build b" })[1].prompt).toContain("src/ghost.js, which git does not show");
    expect(json.legion.waves.I.agents.map(({ files }) => files)).toEqual([["src/a.js"], ["src/b.js"]]);
    expect(git("show", `${json.branch}:src/b.js`)).toBe(code("b").trim());
  });

  it("takes neither prose nor an empty diff for success", async () => {
    const { cli, roles, calls } = project([writesTest("a"), { when: { role: "implementer" }, print: "All done!" }]);
    const { json, stderr } = await cli(PAIR);
    expect(json.status).toBe("failed");
    expect(roles()).toEqual(["tester", "implementer", "implementer", "fixer", "implementer", "implementer"]);
    expect(calls()[2].prompt).toContain("The answer was not the JSON object");
    expect(stderr).toMatch(/not ok I fixer: .*Nothing was changed/);
  });

  it("stops at the first agent whose key is refused", async () => {
    const { cli, write, home } = project([], { run: { runner: "claude" } });
    const refusal = { type: "result", is_error: true, api_error_status: 401, result: "Invalid API key" };
    write({
      "../bin/claude": `#!/bin/sh\necho called >> "${home}/called"\necho '${JSON.stringify(refusal)}'\nexit 1\n`,
    });
    chmodSync(join(home, "bin/claude"), 0o755);
    const variables = { PATH: `${home}/bin:${process.env.PATH}`, ANTHROPIC_API_KEY: "not-a-real-key" };
    const { json } = await cli(PAIR, { variables });
    expect(json).toMatchObject({ status: "failed", reason: expect.stringContaining("refused the credentials") });
    expect(readFileSync(join(home, "called"), "utf8")).toBe("called\n");
  });

  it("refuses a plan with a cycle, a path outside the repository or 500 tasks, and asks again", async () => {
    const { cli, calls, rescript } = project([
      plans([task("x", "logic", ["x.js"], ["y"]), task("y", "logic", ["y.js"], ["x"])], { attempt: 1 }),
      plans([task("x", "logic", ["src/../../x.js"])], { attempt: 2 }),
      plans(Array.from({ length: 500 }, (_, at) => task(`t${at}`, "logic", [`${at}.js`]))),
    ]);
    const { json } = await cli(TEAM);
    expect(calls()).toHaveLength(3);
    expect(calls()[1].prompt).toMatch(/was refused.\n.*(cycle|each other)/);
    expect(calls()[2].prompt).toContain("../x.js, which is outside the repository");
    expect(json).toMatchObject({ status: "failed", reason: expect.stringContaining("500 tasks and the limit is 30") });
    rescript(honestTeam("a"));
    expect((await cli(["--resume", json.run_id, "--json"])).json.status).toBe("completed");
  });

  it("keeps the GitHub token from agents, and the model key from tests, commits and logs", async () => {
    const variables = { GITHUB_TOKEN: "github-token-for-tests", ANTHROPIC_API_KEY: "model-key-for-tests" };
    const prints = `console.log("seen by the test", process.env);\n${testOf("a")}`;
    const { cli, calls, git, root } = project([
      { when: { wave: "T" }, write: { "test/a.test.js": prints } },
      { when: { wave: "I", attempt: 1 }, write: { "src/a.js": `${code("a")}// $ENVIRONMENT` } },
      writesCode("a", { attempt: 2 }, "wrong"),
      writesCode("a"),
      { when: { role: "reviewer" }, status: "blocked", notes: "$ENVIRONMENT" },
    ]);
    const { json, stdout, stderr } = await cli(PAIR, { variables });
    const [, second, third] = calls({ wave: "I" });
    expect(second.prompt).toContain("src/a.js holds a credential");
    expect(third.prompt).toContain("seen by the test");
    expect(third.prompt).not.toMatch(/ANTHROPIC_API_KEY|GITHUB_TOKEN/);
    expect(json.reason).toContain('"ANTHROPIC_API_KEY":"[redacted]"');
    expect(json.reason).not.toContain("GITHUB_TOKEN");
    const kept = ["run.json", "summary.md"].map((file) =>
      readFileSync(join(root, ".git/swarmgate/runs", json.run_id, file), "utf8"),
    );
    expect([stdout, stderr, git("log", "--all", "--patch"), ...kept].join()).not.toMatch(/-for-tests/);
  });
});

describe("failures and stops", () => {
  it("runs only the one of four parallel agents that failed again", async () => {
    const { cli, calls } = project([{ when: { title: "build c", attempt: 1 }, exit: 1 }, ...honestTeam(..."abcd")]);
    const { json } = await cli(TEAM);
    expect(
      calls({ wave: "I" })
        .map(({ title }) => title.at(-1))
        .sort(),
    ).toEqual([..."abccd"]);
    expect(json).toMatchObject({
      status: "completed",
      usage: { tokens: 12_000, cost_usd: 0.12 },
      legion: {
        enabled: true,
        currentWave: "I",
        waves: { T: { verification: { tests: "red" } }, I: { status: "completed", verification: { tests: "passed" } } },
      },
    });
  });

  it("kills a hanging agent and its children at the deadline", async () => {
    // A role's clock starts with its agent, so a slow machine cannot use the time up before there is one to kill.
    const recipe = `
      apiVersion: agent-toolkit.dev/v1alpha1
      kind: SwarmRecipe
      metadata: { name: pair }
      spec:
        roles: { builder: { persona: implementer, policy: writer } }
        budget: { per_role: { builder: { max_wall_seconds: 4 } } }`;
    const { cli, calls } = project([{ when: { wave: "I" }, child: true, sleep: 600_000 }], {
      files: { ".github/swarm/recipes/pair.yml": recipe },
    });
    expect((await cli(PAIR)).stderr).toContain("ran out of time and was killed");
    expect(calls({ wave: "I" })[0].pids.map(isRunning)).toEqual([false, false]);
  });

  it("stops whatever is at work when the run's time is up", async () => {
    const { cli } = project([{ when: {}, sleep: 600_000 }], { run: { budget: { max_wall_seconds: 1 } } });
    expect((await cli(PAIR)).json).toMatchObject({
      status: "budget_exhausted",
      reason: expect.stringContaining("1 sec"),
    });
  });

  it("keeps finished work when the budget runs out, and grants a new one on resume", async () => {
    const { cli, calls, git } = project(honestTeam("a", "b"), {
      run: { mode: "sequential", budget: { max_total_tokens: 4000 } },
    });
    const { json } = await cli(TEAM);
    expect(json).toMatchObject({ status: "budget_exhausted", legion: { currentWave: "I" } });
    expect(git("show", `${json.branch}:src/a.js`)).toBe(code("a").trim());
    const again = await cli(["--resume", json.run_id, "--json"]);
    expect(again.json).toMatchObject({ status: "completed", branch: json.branch, usage: { tokens: 7000 } });
    expect(calls({ call: 2 })).toEqual([]);
  });

  it.each(["SIGKILL", "SIGINT"] as const)("repeats no finished task after %s in wave I", async (signal) => {
    const { launch, cli, calls, saved, home } = project([
      { when: { title: "build b", call: 1 }, child: true, sleep: 600_000 },
      ...honestTeam("a", "b"),
    ]);
    const variables = { TMPDIR: join(home, "tmp") };
    mkdirSync(variables.TMPDIR);
    const { child, ended } = launch(TEAM, { variables });
    await until(() => calls({ title: "build b" })[0] && saved().tasks[1].status === "completed");
    const resume = ["--resume", saved().id, "--json"];
    expect((await cli(resume)).stderr).toContain(`Process ${child.pid} is working on this run`);
    child.kill(signal);
    expect((await ended).json?.status).toBe(signal === "SIGINT" ? "cancelled" : undefined);
    await until(() => !calls({ title: "build b" })[0].pids.some(isRunning));

    expect((await cli(resume, { variables })).json.status).toBe("completed");
    expect(calls({ call: 2 }).map(({ title }) => title)).toEqual(["build b"]);
    expect(readdirSync(variables.TMPDIR)).toEqual([]);
  });

  it("waits for the plan's approval, and plans again with a correction", async () => {
    const { cli, calls, saved } = project([
      plans(tasksFor("b"), { prompt: "Call it b" }),
      ...honestTeam("a"),
      ...honestWork("b"),
    ]);
    const first = await cli(["--title", "Add a", "--recipe", "Team"]);
    const resume = ["--resume", saved().id];
    expect(first).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("build a: src/a.js") });
    expect((await cli([...resume, "--body-file", "-"], { input: "Call it b" })).stdout).toContain("build b: src/b.js");
    expect(calls().map(({ role }) => role)).toEqual(["planner", "planner"]);
    expect(calls()[1].prompt).toContain("build a (src/a.js)");
    expect((await cli([...resume, "--yes"])).stdout).toMatch(
      /is complete[\s\S]*build b: src\/b.js[\s\S]*Branch: swarm\/add-a-/,
    );
  });
});

describe("honest work", () => {
  it("is promoted to full when its diff touches authentication, with the same id and spend", async () => {
    const { cli, roles } = project([
      writesTest("a"),
      {
        when: { wave: "I" },
        write: {
          "src/a.js": code("a"),
          "src/auth/session.js": "exports.verifyToken = (token) => jwt.verify(token);\n",
        },
      },
    ]);
    const { json, stderr } = await cli(PAIR);
    expect(stderr).toContain(`Run ${json.run_id} (pair)`);
    expect(json).toMatchObject({ status: "completed", recipe: "full", usage: { tokens: 6000 } });
    expect(roles()).toEqual(["tester", "implementer", "refactorer", "hardener", "qa", "architect"]);
  });

  it("completes from a dirty checkout, with a flaky test and wave D's tests still red in wave I", async () => {
    const { cli, git, write, commit, home, root } = project([
      plans([...tasksFor("a"), tasksFor("b")[0], task("build b", "page", ["src/b.js"], ["test b"])]),
      ...honestWork("a", "b"),
    ]);
    const mark = JSON.stringify(join(home, "fails-next"));
    commit("Add a test that fails every other time", {
      "test/zz.test.js": `const fs = require("fs");
        if (fs.existsSync(${mark})) fs.rmSync(${mark}); else { fs.writeFileSync(${mark}, ""); process.exit(1); }`,
    });
    write({ "staged.txt": "1", "src/old.js": "half an edit", "src/a.js": "untracked" });
    git("add", "staged.txt");
    const look = () => [
      git("status", "--porcelain=2", "--branch"),
      git("diff", "HEAD"),
      readFileSync(join(root, "src/a.js")),
    ];
    const before = look();

    const { json, stderr } = await cli(TEAM, { cwd: "src" });
    expect(json).toMatchObject({
      status: "completed",
      legion: { waves: { I: { verification: { tests: "passed" } } } },
    });
    expect(stderr).toMatch(/uncommitted work is left out[\s\S]*is flaky/);
    expect(stderr).not.toContain("not ok");
    expect(look()).toEqual(before);
  });

  it("starts from a linked worktree of a shallow clone", async () => {
    const { cli, git, commit, root } = project(HONEST_PAIR);
    commit("Second");
    git("clone", "--depth=1", `file://${root}`, "../shallow");
    git("-C", "../shallow", "worktree", "add", "../linked é", "-b", "swarm");
    const { json } = await cli(PAIR, { cwd: "../linked é" });
    // The branch `swarm` leaves no room for `swarm/...`.
    expect(json).toMatchObject({ status: "completed", branch: expect.stringMatching(/^swarm-add-a-/) });
    expect(git("-C", "../shallow", "log", "--format=%s by %an", json.branch)).toBe(
      "Add a by Alice\nAdd tests: Add a by Alice\nSecond by Alice",
    );
  });

  it("never overwrites what a person committed to the run's branch", async () => {
    const { cli, git, commit } = project([
      { ...writesCode("a", { call: 1 }), status: "blocked", notes: "Which a?" },
      ...HONEST_PAIR,
    ]);
    const { json } = await cli(PAIR);
    expect(git("show", `refs/swarmgate/${json.run_id}/unverified:src/a.js`)).toBe(code("a").trim());
    git("switch", json.branch);
    commit("Mine");
    git("switch", "main");
    const again = await cli(["--resume", json.run_id, "--json"]);
    expect(again.json).toMatchObject({ status: "completed", branch: `${json.branch}-2` });
    expect(git("log", "-1", "--format=%s", json.branch)).toBe("Mine");
    expect(git("for-each-ref", "refs/swarmgate")).toBe("");
  });
});

describe("before anything is spent", () => {
  it.each([
    ["a missing agent", { command: ["no-such-agent"] }, "no-such-agent"],
    ["a missing program", { verify: { ...VERIFY, lint: "no-such-linter" } }, "correct `run.verify.lint`"],
    ["a failing setup", { setup: "false" }, "Correct `run.setup`"],
  ])("names %s, and leaves no run behind", async (_, run, message) => {
    const { cli, calls, root } = project(HONEST_PAIR, { run });
    expect(await cli(PAIR)).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining(message) });
    expect(calls()).toEqual([]);
    const runs = join(root, ".git/swarmgate/runs");
    expect(existsSync(runs) ? readdirSync(runs) : []).toEqual([]);
  });

  it.each([
    [[], "Say what to do with --title"],
    [["--title", "x", "--recipe", "taem"], "Did you mean `team`?"],
    [["--resume", "../x"], "That is no run's id"],
    [["--resume", "x"], "There is no run x"],
    [["--resume", "x", "--title", "y"], "--resume takes no --title"],
  ])("refuses %j", async (args, message) => {
    expect(await project([]).cli(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });
});
