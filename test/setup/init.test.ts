import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ANSWER, checkout, GATE, NODE, RUN, SIGNAL, SWEEP, statuses, USES, VERIFY } from "./checkout.ts";

const CONFIG = ".github/swarm.yml";
const ACTION = ".github/swarm/action";
const APP = { "app-id": "${{ vars.SWARMGATE_APP_ID }}", "private-key": "${{ secrets.SWARMGATE_PRIVATE_KEY }}" };

describe("the config", () => {
  test("holds the detected commands, is valid, and is written at the top from any subfolder", async () => {
    const project = checkout({ ...NODE, "src/a.js": "" });
    const { stdout, exitCode } = await project.swarmgate(["init", "--uses", USES], {}, "src");
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/created +\.github\/swarm\.yml[\s\S]*Left to do:[\s\S]*ANTHROPIC_API_KEY[\s\S]*doctor`\.$/);
    expect(project.yaml(CONFIG).run).toMatchObject({ setup: "npm ci", verify: { test: "npm run test" } });
    expect((await project.swarmgate(["validate"])).exitCode).toBe(0);
  });

  test("says that no test command was found, even before the first commit", async () => {
    const project = checkout({});
    project.git("update-ref", "-d", "HEAD");
    expect((await project.init("--uses", USES)).next[0]).toMatch(
      /^No test command was found\. Set `run\.verify\.test`/,
    );
    expect((await project.swarmgate(["validate"])).exitCode).toBe(0);
  });

  test("trusts routine bots, and only names agents, unknown bots and workflows", async () => {
    const project = checkout({
      ".pre-commit-config.yaml": "ci:\n  autofix_prs: true\n",
      ".github/workflows/release.yml": "steps:\n  - uses: googleapis/release-please-action@v4\n",
    });
    for (const bot of ["imgbot", "claude"]) {
      project.git("commit", "--allow-empty", "-m", "Work", "--author", `x <1+${bot}[bot]@users.noreply.github.com>`);
    }
    const { warnings } = await project.init("--uses", USES);
    expect(project.yaml(CONFIG).gate.trusted_bots).toEqual(
      ["dependabot", "renovate", "imgbot", "pre-commit-ci"].map((name) => `${name}[bot]`),
    );
    expect(project.read(CONFIG)).toContain('# - { login: "claude[bot]"');
    expect(warnings[0]).toMatch(/imgbot\[bot\].*auto-merges will need an approval/);
    expect(warnings[1]).toMatch(/^Work by claude\[bot\], github-actions\[bot\] needs a second approval/);
  });

  test.each([CONFIG, ".github/swarm.yaml"])("%s survives --force, and its runner's key is asked for", async (path) => {
    const project = checkout({ ...NODE, [path]: "run: { runner: codex }\n" });
    const result = await project.init("--force", "--uses", USES);
    expect(result.files[0]).toEqual({ path, status: "kept" });
    expect(project.git("status", "--short", ".github/swarm.y*")).toBe("");
    expect(result.next.join()).toMatch(/perhaps to `npm run test`.*OPENAI_API_KEY/);
    expect(result.next.join()).not.toContain("ANTHROPIC");
  });

  test("--runner chooses the runner of a new config, and never changes an existing one", async () => {
    const project = checkout();
    const { next } = await project.init("--runner", "gemini", "--uses", USES);
    expect(project.yaml(CONFIG).run.runner).toBe("gemini");
    expect(next.join().match(/\w+_API_KEY/g)).toEqual(["GEMINI_API_KEY"]);
    expect(statuses(await project.init())[CONFIG]).toBe("unchanged");
    const { exitCode, stderr } = await project.swarmgate(["init", "--runner", "copilot"]);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Set `run.runner: copilot` there")]);
  });
});

describe("the workflows", () => {
  test.each([
    ["token", "--agents", [SIGNAL, GATE, SWEEP, RUN, ANSWER, VERIFY]],
    ["app", "--no-agents", [SIGNAL, GATE, SWEEP, VERIFY]],
    ["server", "--agents", [SIGNAL, RUN, VERIFY]],
    ["server", "--no-agents", []],
  ])("--check %s %s writes only what it needs", async (check, agents, paths) => {
    const project = checkout();
    await project.init("--check", check, agents, "--uses", USES);
    expect(project.git("ls-files", "--others").split("\n").sort()).toEqual([CONFIG, ...paths].sort());
    expect(project.yaml(CONFIG).run.verify.test).toBeTruthy();
  });

  test.each([
    ["--agents", "write"],
    ["--no-agents", "read"],
  ])("with GITHUB_TOKEN and %s the gate may %s contents", async (flag, level) => {
    const project = checkout();
    await project.init(flag, "--uses", USES);
    expect(project.yaml(GATE).jobs.judge).toMatchObject({ permissions: { contents: level }, steps: [{ uses: USES }] });
  });

  test.each(["app", "server"])("with --check %s the App publishes, and GITHUB_TOKEN may do nothing", async (check) => {
    const project = checkout();
    await project.init("--check", check, "--uses", USES);
    const { publish, run } = project.yaml(RUN).jobs;
    expect([publish.environment, publish.permissions]).toEqual([{ name: "swarmgate", deployment: false }, {}]);
    expect(publish.steps.at(-1)).toMatchObject({ uses: USES, with: { job: "publish", ...APP } });
    expect(JSON.stringify(run)).not.toContain("SWARMGATE_PRIVATE_KEY");
    if (check === "app") expect(project.yaml(GATE).jobs.judge.steps[0].with).toMatchObject(APP);
  });

  test("the gate listens for pushes to the clone's default branch", async () => {
    const project = checkout();
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/c++/trunk");
    await project.init("--uses", USES);
    expect(project.yaml(GATE).on.push.branches).toEqual(["c\\+\\+/trunk"]);
  });

  test("a toolchain step goes inside the marked section", async () => {
    const project = checkout({ "go.mod": "module x\n" });
    await project.init("--uses", USES);
    expect(project.read(RUN)).toMatch(
      /YOUR TOOLCHAIN.*\n( +#.*\n)+ +- uses: actions\/setup-go@\w{40} #[^#]+cache: false\n +# ---/,
    );
  });

  test("a ref that can move gets a warning, and a malformed one is refused", async () => {
    const project = checkout();
    expect(await project.swarmgate(["init", "--uses", "acme/swarmgate"])).toMatchObject({
      exitCode: 2,
      stderr: '--uses is "acme/swarmgate". Write it as OWNER/REPO@REF.',
    });
    expect(project.has(".github")).toBe(false);
    expect((await project.init("--uses", "acme/swarmgate@v1")).warnings.join()).toContain("zizmor refuses");
    expect((await project.init("--uses", USES)).warnings.join()).not.toContain("zizmor");
  });
});

describe("what it learns from CI", () => {
  const CI = `on: [pull_request]
jobs:
    test:
        runs-on: 'ubuntu-latest'
        env: { DEBUG: 'yes' }
        services: { db: { image: postgres, ports: ['5432:5432'] } }
        steps: [{ run: npm test }, { run: ./notify }]
`;

  test("goes into the config and both workflows, in the project's style, and is said once", async () => {
    const project = checkout({ ...NODE, ".github/workflows/ci.yml": CI, ".yamllint": "" });
    const { stdout } = await project.swarmgate(["init", "--uses", USES]);
    expect(stdout).toMatch(/From ci\.yml, job test:\n +run\.verify\.test +npm test\n/);
    expect(stdout).toMatch(/Not carried over from your CI:\n.*`\.\/notify`/);
    expect(project.read(CONFIG)).toMatch(
      /^# yamllint disable-file\n[\s\S]*\n {8}# From ci\.yml, job test\.\n {8}test: npm test\n/,
    );
    expect(project.read(CONFIG)).toContain("DEBUG: 'yes'");
    expect(project.yaml(CONFIG).run.network.ports).toEqual([5432]);
    for (const path of [RUN, VERIFY]) expect(project.yaml(path).jobs.run.services.db.image).toBe("postgres");
    expect((await project.swarmgate(["validate"])).exitCode).toBe(0);
    const again = await project.init();
    expect([again.learned, again.not_carried, new Set(Object.values(statuses(again)))]).toEqual([
      [],
      [],
      new Set(["unchanged"]),
    ]);
  });

  test("the environment is created before its secret is set", async () => {
    const { next } = await checkout().init("--uses", USES);
    expect(next.join("\n")).toMatch(/create `swarm-agents`.*gh secret set ANTHROPIC_API_KEY --env swarm-agents/);
  });
});

describe("the copied Action", () => {
  test("lies where linters do not look, and replaces the layout of version 0.1.0", async () => {
    const old = ["bundle/action.mjs", "LICENSE", "recipes/pair.yaml"].map((path) => [`${ACTION}/${path}`, "old"]);
    const project = checkout({ ...NODE, ...Object.fromEntries(old) });
    await project.init("--force");
    project.commit("Upgrade");
    const visible = project.git("ls-files", ACTION, `:!${ACTION}/node_modules`).split("\n");
    expect(visible).toEqual([".gitattributes", ".gitignore", "action.yml"].map((name) => `${ACTION}/${name}`));
  });

  test("is committed whole and marked generated, whatever the repository ignores", async () => {
    const project = checkout({ ...NODE, ".gitignore": "node_modules/\ndist/\nbundle\nagents/\n*.mjs\nAGENT.md\n" });
    await project.init();
    project.commit("Add Swarmgate");
    expect(project.git("status", "--short", "--ignored")).toBe("");
    const main = `${ACTION}/${project.yaml(`${ACTION}/action.yml`).runs.main}`;
    expect(project.git("ls-files", main)).toBe(main);
    expect(project.git("check-attr", "linguist-generated", main)).toMatch(/: set$/);
  });

  test.each(["token", "app"])("every job of --check %s takes it from the default branch", async (check) => {
    const project = checkout();
    await project.init("--check", check);
    const { run, ...others } = { ...project.yaml(GATE).jobs, ...project.yaml(RUN).jobs };
    expect(Object.keys(others)).toEqual(["judge", "authorise", "publish"]);
    for (const { steps, permissions } of Object.values(others)) {
      expect(steps[0].with).toEqual({
        ref: "${{ github.event.repository.default_branch }}",
        "sparse-checkout": ACTION,
        "persist-credentials": false,
      });
      expect(permissions.contents).toMatch(/read|write/);
    }
    const checkouts = run.steps.filter(({ uses }) => uses?.startsWith("actions/checkout"));
    expect(checkouts.map((step) => step.with["sparse-checkout"])).toEqual([undefined]);
  });

  test("is upgraded only as a whole, and only with --force", async () => {
    const project = checkout();
    await project.init();
    project.commit("Add Swarmgate");
    project.git(
      "mv",
      `${ACTION}/node_modules/swarmgate/recipes/pair.yaml`,
      `${ACTION}/node_modules/swarmgate/recipes/old.yaml`,
    );
    const result = await project.init();
    expect([statuses(result)[ACTION], project.has(`${ACTION}/node_modules/swarmgate/recipes/pair.yaml`)]).toEqual([
      "kept",
      false,
    ]);
    expect(result.next[0]).toContain(`To replace ${ACTION}, run this again with --force`);
    expect(statuses(await project.init("--force"))[ACTION]).toBe("replaced");
    project.git("add", "--all");
    expect(project.git("status", "--short", `${ACTION}/node_modules/swarmgate/recipes`)).toBe("");
  });
});

describe("running it again", () => {
  test.each([[["--check", "app", "--no-agents"]], [["--check", "server"]], [["--check", "token"]]])(
    "after %j needs no option repeated, and changes nothing",
    async (flags) => {
      const project = checkout({ ...NODE, ".nvmrc": "22\n" });
      const first = await project.init(...flags, "--uses", USES);
      project.write({ [SIGNAL]: project.read(SIGNAL).replaceAll("\n", "\r\n") });
      const again = await project.init();
      expect(again.files).toEqual(first.files.map(({ path }) => ({ path, status: "unchanged" })));
    },
  );

  test("a workflow that differs is named and kept, until forced", async () => {
    const project = checkout();
    await project.init("--uses", USES);
    project.edit(GATE, "timeout-minutes: 15", "timeout-minutes: 5");
    expect((await project.swarmgate(["init"])).stdout).toContain(`kept       ${GATE} (yours differs)`);
    expect(project.yaml(GATE).jobs.judge["timeout-minutes"]).toBe(5);
    expect(statuses(await project.init("--force"))).toMatchObject({ [GATE]: "replaced", [RUN]: "unchanged" });
    expect(project.yaml(GATE).jobs.judge["timeout-minutes"]).toBe(15);
  });

  test.each([
    ["inside the marker", /^ +# -{50,}\n/m],
    ["below the marker", /^ +- name: Install the sandbox\n/m],
    ["above the marker", /^ +# -+ YOUR TOOLCHAIN/m],
    ["further down", /^ +- name: Install the agent CLI\n/m],
  ])("--force keeps the project's steps %s, with its services and variables", async (_place, place) => {
    const project = checkout();
    await project.init("--uses", USES);
    const own = "      # Ours.\n      - run: make db\n      - uses: actions/download-artifact@v8\n";
    project.edit(RUN, place, `${own}$&`);
    project.edit(RUN, /^ {2}run:\n/m, "$&    services: { db: { image: postgres } }\n");
    project.edit(RUN, "secrets.ANTHROPIC_API_KEY }}", "secrets.OUR_KEY }}\n          AWS_REGION: eu-west-1");
    const before = project.yaml(RUN).jobs.run;
    project.write({ [RUN]: project.read(RUN).replaceAll("\n", "\r\n") });

    expect(statuses(await project.init("--force", "--check", "app"))[RUN]).toBe("replaced");
    expect(project.yaml(RUN).jobs.run).toEqual(before);
    expect(
      project
        .read(RUN)
        .match(/YOUR TOOLCHAIN|# Ours\.|# -{50}/g)
        ?.sort(),
    ).toEqual([`# ${"-".repeat(50)}`, "# Ours.", "YOUR TOOLCHAIN"]);
  });

  test("--force keeps the right to sign in to a cloud, and no right to write", async () => {
    const project = checkout();
    await project.init("--uses", USES);
    const added = "      id-token: write\n      packages: read\n      deployments: write\n";
    project.edit(RUN, /^ {2}run:\n[\s\S]*?permissions:\n/m, `$&${added}`);
    await project.init("--force", "--check", "app");
    const { permissions } = project.yaml(RUN).jobs.run;
    expect([permissions["id-token"], permissions.packages, permissions.deployments]).toEqual([
      "write",
      "read",
      undefined,
    ]);
  });

  test.each(["jobs: [\n", "jobs: {}\n"])("a run workflow of %j stops even --force before any write", async (text) => {
    const project = checkout({ [RUN]: text });
    const { exitCode, stderr } = await project.swarmgate(["init", "--force", "--uses", USES]);
    expect([exitCode, project.git("status", "--short")]).toEqual([2, ""]);
    expect(stderr).toMatch(/^\.github\/workflows\/swarm-run\.yml[\s\S]*carried over/);
  });

  test("what a new install mode no longer uses is named, and never deleted", async () => {
    const project = checkout();
    await project.init();
    const { next } = await project.init("--check", "server", "--uses", USES, "--force");
    expect(next[0]).toBe(`Delete ${ANSWER}, ${GATE}, ${SWEEP}, ${ACTION}, which this setup does not use.`);
    expect(project.has(GATE)).toBe(true);
  });
});

test("it does not write through a link", async () => {
  const project = checkout();
  mkdirSync(join(project.root, "elsewhere"));
  symlinkSync("elsewhere", join(project.root, ".github"));
  const { exitCode, stderr } = await project.swarmgate(["init"]);
  expect([exitCode, project.has("elsewhere/swarm.yml")]).toEqual([2, false]);
  expect(stderr).toMatch(/^\.github: It is a link/);
});
