import { afterEach, describe, expect, test } from "vitest";
import { addRuleset, pattern, SIGNED } from "../label-flow/strict-rules.ts";
import { runAction } from "../support/action-process.ts";
import { startFixture } from "../support/github/fixture.ts";
import { checkout, connected, GATE, RUN, SIGNAL, SWEEP, USES } from "./checkout.ts";

const { github } = await startFixture();
afterEach(() => github.clearIntercepts());
const CONFIG = ".github/swarm.yml";
const KEY = "SWARMGATE_PRIVATE_KEY";
const READ_ONLY_PERMISSIONS = { ...github.app.permissions, contents: "read", issues: "read" };
/** What init left for each set of options, so that it runs once for each. */
const initialised = new Map();

/** A repository whose admin did all that init said. */
async function healthy(check, { flags = ["--uses", USES], appPermissions = github.app.permissions } = {}) {
  const project = connected(github, { appPermissions });
  const { settings } = project;
  const branches = [{ name: "main", type: "branch" }];
  settings.environments["swarm-agents"] = { secrets: ["ANTHROPIC_API_KEY"] };
  if (check === "token") settings.mayOpenPulls = true;
  else settings.environments.swarmgate = { branches, secrets: [KEY], variables: { SWARMGATE_APP_ID: "4242" } };
  const known = initialised.get(`${check} ${flags}`);
  if (known) {
    project.write(known.files);
    project.merge();
    Object.assign(settings, structuredClone(known.settings));
  } else {
    await project.init("--check", check, ...flags);
    const files = project.merge();
    await project.init("--ruleset", "admin-bypass");
    initialised.set(`${check} ${flags}`, { files, settings: structuredClone(settings) });
  }
  const doctor = (env = {}) => project.json(["doctor"], { PRIVATE_KEY: github.app.privateKey, ...env });
  const change = (path, from, to) => {
    project.edit(path, from, to);
    project.merge();
  };
  const required = settings.rulesets[0].rules[1].parameters.required_status_checks[0];
  return { ...project, doctor, change, required, environment: settings.environments.swarmgate };
}

const problems = ({ findings }) => findings.filter(({ status }) => status !== "ok");
const summary = (result) => problems(result).map(({ status, id }) => `${status} ${id}`);

test.each(["token", "app", "server"])("--check %s, set up as init says, passes without a write", async (check) => {
  const project = await healthy(check);
  github.requests.length = 0;
  const result = await project.doctor();
  expect(problems(result)).toEqual([]);
  expect(result).toMatchObject({ exitCode: 0, ok: true, check, agents: true, repository: project.repo.fullName });
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
});

test("files count only once they are on the default branch, and each problem is printed with its fix", async () => {
  const project = connected(github);
  await project.init("--uses", USES);
  const { exitCode, stdout } = await project.swarmgate(["doctor"]);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(
    /^wrong +No active rule requires swarm\/integrator on main.*\n +Fix: Run `swarmgate init --ruleset/,
  );
  for (const path of [SIGNAL, GATE, RUN]) expect(stdout).toContain(`${path} is not on main`);
});

const MISTAKES = {
  token: {
    "a disabled ruleset": [
      (it) => (it.settings.rulesets[0].enforcement = "disabled"),
      "required pull-request",
      /blocks nothing/,
    ],
    "a ruleset for another branch": [
      (it) => (it.settings.rulesets[0].conditions.ref_name.include = ["refs/heads/next"]),
      "required pull-request",
      /blocks nothing/,
    ],
    "the job required in the check's place": [(it) => (it.required.context = "judge"), "required", /blocks nothing/],
    "no pin": [(it) => delete it.required.integration_id, "pinned", /no App.*GitHub Actions/],
    "no pull request rule": [(it) => it.settings.rulesets[0].rules.shift(), "pull-request", /pull request/],
    "a missing permission": [
      (it) => it.change(GATE, "statuses: write", "statuses: read"),
      "permissions",
      /`statuses: write`/,
    ],
    "a renamed sweep": [
      (it) => it.change(SWEEP, "name: Swarm sweep", "name: X"),
      "workflows",
      /nothing repairs a lost event/,
    ],
    "a renamed signal": [
      (it) => it.change(SIGNAL, "name: Swarm signal", "name: X"),
      "workflows workflows workflows",
      /never trigger/,
    ],
    "a renamed default branch": [(it) => it.change(GATE, "- main", "- master"), "workflows", /ignores pushes to main/],
    "a paused workflow": [(it) => it.settings.disabledWorkflows.push(GATE), "workflows", /disabled.*Actions tab/],
    "a broken workflow": [(it) => it.change(RUN, "jobs:", "jobs: ["), "workflows", /swarm-run\.yml:\d+/],
    "two gates": [
      (it) => it.repo.push("ada", { [GATE.replace(".yml", ".yaml")]: it.read(GATE) }),
      "workflows",
      /both run/,
    ],
    "a copy that was not committed": [
      (it) => it.change(GATE, USES, "./.github/swarm/action"),
      "workflows",
      /is incomplete/,
    ],
    "a missing label": [(it) => it.settings.labels.pop(), "labels", /swarm:verify/],
    "no model key": [(it) => (it.settings.environments = {}), "model-key", /gh secret set ANTHROPIC_API_KEY --env/],
    "a second runner without its key": [
      (it) => it.change(CONFIG, "runner: claude", "runner: { review: codex }"),
      "model-key",
      /codex needs the secret OPENAI_API_KEY/,
    ],
    "an older workflow, which passes no key to the chosen runner": [
      (it) => {
        it.edit(RUN, /.*secrets\.GEMINI_API_KEY.*\n/, "");
        it.change(CONFIG, "runner: claude", "runner: gemini");
      },
      "model-key",
      /passes no secret to gemini\. Add GEMINI_API_KEY/,
    ],
    "a key for another provider than the model's": [
      (it) => it.change(CONFIG, "runner: claude", "models: { default: gpt-5.5 }\n  runner: opencode"),
      "model-key",
      /opencode needs the secret OPENAI_API_KEY\./,
    ],
    "a key that the workflow does not pass": [
      (it) => it.change(RUN, /.*secrets\.ANTHROPIC_API_KEY.*\n/, ""),
      "model-key",
      /CLAUDE_CODE_OAUTH_TOKEN/,
    ],
    "Actions turned off": [(it) => (it.settings.actions.enabled = false), "actions", /turned off/],
    "Actions barred from pull requests": [
      (it) => (it.settings.mayOpenPulls = false),
      "actions-pull-requests",
      /Settings/,
    ],
    "no test command": [(it) => it.change(CONFIG, /.* test: .*\n/, ""), "config", /run\.verify\.test/],
    "a broken config": [(it) => it.change(CONFIG, "trusted_bots:", "trustd_bots:"), "config", /swarm\.yml:\d+/],
  },
  app: {
    "a pin to GitHub Actions": [(it) => (it.required.integration_id = 15368), "pinned", /source to the App 4242/],
    "an environment open to all branches": [(it) => delete it.environment.branches, "environment", /any branch/],
    "an environment open to protected branches": [
      (it) => (it.environment.branches = "protected"),
      "environment",
      /Every/,
    ],
    "an environment open to a tag": [
      (it) => it.environment.branches.push({ name: "main", type: "tag" }),
      "environment",
      /the tag main/,
    ],
    "the App's key in a repository secret too": [
      (it) => (it.settings.repository.secrets = [KEY]),
      "app-key",
      /any writer/,
    ],
    "no App key": [(it) => (it.environment.secrets = []), "app-key", /gh secret set/],
    "work published by another account": [
      (it) => it.change(RUN, /.*private-key.*\n/, ""),
      "workflows",
      /one more approval/,
    ],
  },
};

describe.each(Object.entries(MISTAKES))("with --check %s it finds", (check, cases) => {
  test.each(Object.entries(cases))("%s", async (_name, [makeMistake, ids, message]) => {
    const project = await healthy(check);
    makeMistake(project);
    const result = await project.doctor();
    expect([result.exitCode, summary(result)]).toEqual([1, ids.split(" ").map((id) => `wrong ${id}`)]);
    expect(`${problems(result)[0].message} ${problems(result)[0].fix}`).toMatch(message);
  });
});

test("classic protection, an organisation's secret and the copied Action count", async () => {
  const project = await healthy("token", { flags: [] });
  Object.assign(project.settings, {
    rulesets: [],
    environments: {},
    organisation: { secrets: ["CLAUDE_CODE_OAUTH_TOKEN"] },
  });
  project.settings.protection.main = { checks: [{ context: "swarm/integrator", app_id: 15368 }], pullRequest: true };
  expect(summary(await project.doctor())).toEqual([]);
  expect(summary(await project.doctor({ GITHUB_TOKEN: project.repo.userToken("bob") }))).toContain(
    "unknown pull-request",
  );
  project.settings.protection.main.checks[0].app_id = null;
  expect(summary(await project.doctor())).toEqual(["wrong pinned"]);
});

test("an App that cannot publish is told which permissions it lacks, but only if there are agents", async () => {
  const project = await healthy("server", { appPermissions: READ_ONLY_PERMISSIONS });
  const message = "The App lacks `contents: write`, `issues: write`.";
  expect(problems(await project.doctor())).toMatchObject([{ id: "app", message }]);
  const gateOnly = await healthy("app", {
    appPermissions: READ_ONLY_PERMISSIONS,
    flags: ["--no-agents", "--uses", USES],
  });
  expect(problems(await gateOnly.doctor())).toEqual([]);
});

test("what the token cannot see is unknown, and does not pass", async () => {
  const project = await healthy("app");
  const result = await project.doctor({ GITHUB_TOKEN: project.repo.userToken("rita"), PRIVATE_KEY: "" });
  expect(result).toMatchObject({ exitCode: 1, ok: false });
  expect(summary(result)).toEqual(
    ["pinned", "model-key", "app-key", "app-id", "app", "actions"].map((id) => `unknown ${id}`),
  );
});

test("rulesets that GitHub refuses to show are unknown, with its reason", async () => {
  const project = await healthy("token");
  github.intercept(
    ({ path }) => path.includes("/rules/branches/"),
    () => ({ status: 403, body: { message: "Upgrade your plan" } }),
  );
  const result = await project.doctor();
  expect(summary(result)).toEqual(["unknown required", "unknown pull-request", "unknown records"]);
  expect(problems(result)[0].message).toContain("Upgrade your plan");
});

const refuse = (paths: RegExp, message: string, headers = {}) =>
  github.intercept(
    ({ path }) => paths.test(path),
    () => ({ status: 403, body: { message }, headers }),
    { times: Infinity },
  );

test.each([
  ["token", ["wrong required", "wrong model-key"]],
  ["app", ["wrong required", "wrong model-key", "wrong environment"]],
])(
  "with --check %s on a free plan, doctor and init --ruleset name the plan and ask for no token",
  async (check, found) => {
    const project = await healthy(check);
    delete project.settings.environments["swarm-agents"];
    refuse(
      /\/(rules\/|rulesets|protection$)/,
      "Upgrade to GitHub Pro or make this repository public to enable this feature.",
    );
    const result = await project.doctor();
    expect(summary(result)).toEqual(found);
    expect(problems(result).slice(0, 2)).toMatchObject([
      { message: expect.stringContaining("GitHub plan"), fix: expect.stringContaining("make the repository public") },
      { fix: "Run `gh secret set ANTHROPIC_API_KEY`." },
    ]);
    const init = await project.init("--ruleset", "no-bypass");
    expect(init.problems).toEqual([expect.stringMatching(/^No ruleset was created.*owner's GitHub plan/)]);
    expect(JSON.stringify([problems(result), init.problems])).not.toMatch(/admin/);
  },
);

test.each([
  [
    "Resource protected by organization SAML enforcement. You must grant your token access.",
    /single sign-on.*Configure SSO/,
  ],
  ["The `acme` organization has an IP allow list enabled, and your IP address is not permitted.", /allowed network/],
  ["`acme` forbids access via a personal access token (classic).", /this kind of token/],
  ['This API operation needs the "repo" scope.', /lacks a scope.*gh auth refresh/],
  ["Sorry. Your account was suspended.", /lift the suspension/],
  ["API rate limit exceeded", /rate limit\. Try again in 10 min/, { "retry-after": "600" }],
])("the 403 %j is named, whichever request gets it", async (message, advice, headers = {}) => {
  const project = await healthy("token");
  for (const paths of [/actions\/permissions$/, /./]) {
    refuse(paths, message, headers);
    const { exitCode, stdout, stderr } = await project.swarmgate(["doctor"]);
    const said = (stdout + stderr).replace(/\s+/g, " ");
    expect([exitCode > 0, said]).toEqual([true, expect.stringMatching(advice)]);
    expect(said).not.toMatch(/admin|token needs/);
  }
  expect((await project.init("--ruleset", "no-bypass")).problems).toEqual([expect.stringMatching(advice)]);
});

test("an admin's fine-grained token is told its permissions, and an archived repository is named", async () => {
  const project = await healthy("token");
  project.settings.archived = true;
  refuse(/actions\/permissions$/, "Resource not accessible by personal access token");
  expect(problems(await project.doctor())).toMatchObject([
    { id: "archived", status: "wrong" },
    { id: "actions", fix: expect.stringContaining("read access to Actions, Administration") },
  ]);
  project.settings.rulesets = [];
  github.intercept(
    ({ method }) => method === "POST",
    ({ path }) =>
      path.endsWith("/rulesets") && { status: 403, body: { message: "Repository was archived so is read-only." } },
    { times: Infinity },
  );
  expect((await project.init("--ruleset", "no-bypass")).problems).toEqual([
    expect.stringMatching(/Unarchive it[^,]*$/),
  ]);
});

describe("the record branches", () => {
  const records = ({ findings }) => findings.filter(({ id }) => id === "records");
  const states = async (project, env = {}) => records(await project.doctor(env)).map(({ status }) => status);
  const capped = async (check, more = "") => {
    const project = await healthy(check);
    project.repo.push("ada", {
      [CONFIG]: `run: { verify: { test: make }, budget: { monthly_cost_usd: 50 } }\n${more}`,
    });
    return project;
  };

  test.each([
    [{ type: "creation" }, "restricts who creates"],
    [{ type: "update" }, "restricts who pushes"],
    [pattern("commit_message", "regex", "^(feat|fix): "), "allows only a commit message"],
  ])("under the rule %j defeat the cap, until they are excluded", async (rule, cause) => {
    const project = await capped("token");
    const ruleset = addRuleset(project.repo, [rule]);
    expect(problems(await project.doctor())).toMatchObject([
      {
        status: "wrong",
        message: expect.stringMatching(`swarmgate/spend, the ruleset .Strict. ${cause}.*cap stops nothing`),
      },
      {
        status: "wrong",
        message: expect.stringContaining("swarmgate/outcomes"),
        fix: expect.stringContaining("`swarmgate/**/*`"),
      },
    ]);
    ruleset.conditions.ref_name.exclude.push("refs/heads/swarmgate/**/*");
    expect(await states(project)).toEqual(["ok"]);
  });

  test("are only a warning with no cap and no memory", async () => {
    const project = await healthy("token");
    project.repo.push("ada", { [CONFIG]: "run: { verify: { test: make } }\nmemory: false\n" });
    addRuleset(project.repo, [{ type: "update" }]);
    expect(records(await project.doctor())).toMatchObject([
      { status: "ok", message: expect.stringMatching(/^Warning/) },
    ]);
  });

  test("pass rules that they meet, but not a branch whose name is in the way", async () => {
    const project = await capped("token", "memory: false\n");
    addRuleset(project.repo, [SIGNED, { type: "required_linear_history" }]);
    expect(await states(project)).toEqual(["ok"]);
    project.repo.push("bob", null, { branch: "swarmgate" });
    expect(problems(await project.doctor())).toMatchObject([{ fix: "Rename the branch swarmgate." }]);
  });

  test("pass a rule that the App may bypass, which is unknown to a token that cannot see the list", async () => {
    const project = await capped("app", "memory: false\n");
    const bypass = { actor_type: "Integration", actor_id: github.app.id, bypass_mode: "always" };
    addRuleset(project.repo, [{ type: "update" }], "~ALL", { bypass_actors: [bypass] });
    expect(await states(project)).toEqual(["ok"]);
    expect(await states(project, { GITHUB_TOKEN: project.repo.userToken("bob") })).toEqual(["unknown"]);
    bypass.bypass_mode = "pull_request";
    expect(await states(project)).toEqual(["wrong"]);
  });
});

describe("a green pull request", () => {
  async function green(check, author = "bob") {
    const project = await healthy(check);
    const { repo } = project;
    const pr = repo.openPull(author, { "a.txt": "a\n" });
    pr.approve("ada");
    const asApp = { "app-id": String(github.app.id), "private-key": github.app.privateKey };
    const event = { name: "workflow_dispatch", payload: {} };
    await runAction(github, repo, event, { "pull-request": "1", ...(check === "app" && asApp) });
    expect(pr.check().state).toBe("success");
    const finding = async () => (await project.doctor()).findings.find(({ id }) => id === "mergeable");
    return { ...project, pr, finding };
  }

  test.each(["token", "app"])("with --check %s shows that GitHub accepts the check", async (check) => {
    expect(await (await green(check)).finding()).toMatchObject({
      status: "ok",
      message: expect.stringContaining("#1 can merge"),
    });
  });

  test("that GitHub blocks shows that the status does not meet the pin, unless something else may block it", async () => {
    const { settings, repo, pr, finding } = await green("token");
    settings.statusesHaveNoSource = true;
    expect(await finding()).toMatchObject({
      status: "wrong",
      message: expect.stringMatching(/blocks #1.*status of GITHUB_TOKEN/),
    });
    addRuleset(repo, [SIGNED], "~DEFAULT_BRANCH");
    expect(await finding()).toMatchObject({
      status: "ok",
      message: expect.stringMatching(/^Warning: .*status of GITHUB_TOKEN/),
    });
    pr.requestChanges("ada");
    expect(await finding()).toBeUndefined();
  });

  test("of a bot that GitHub blocks points to the ruleset's extra approval", async () => {
    const { settings, finding } = await green("token", "dependabot[bot]");
    settings.botsNeedExtraApproval = true;
    expect(await finding()).toMatchObject({ status: "wrong", fix: expect.stringContaining("unattributed_changes") });
  });
});

test.each([
  [undefined, "", /^GITHUB_TOKEN is not set/],
  [undefined, "token", /`origin` names no repository/],
  ["https://x:secret@git.example/a/b.git", "token", /^The remote `origin` is on git\.example\. Set GITHUB_API_URL/],
])("with the origin %s and the token %j it says what it needs", async (address, GITHUB_TOKEN, message) => {
  const project = checkout();
  if (address) project.git("remote", "add", "origin", address);
  const result = await project.swarmgate(["doctor"], { GITHUB_TOKEN });
  expect(result).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringMatching(message) });
});
