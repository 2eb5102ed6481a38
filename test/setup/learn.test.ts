import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { usualCombination } from "../../src/setup/init/ci/matrix.ts";
import { learnSetup } from "../../src/setup/init/learn.ts";

const CI = ".github/workflows/ci.yml";
const pkg = (scripts, rest = {}) => JSON.stringify({ scripts, devDependencies: { x: "1" }, ...rest });
const NODE = { "package.json": pkg({ test: "vitest", lint: "eslint ." }), "package-lock.json": "{}" };
const job = (steps, rest = {}) => ({
  "runs-on": "ubuntu-latest",
  ...rest,
  steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)),
});
const workflow = (jobs, rest = {}) => stringify({ on: { pull_request: null }, ...rest, jobs });

function learn(files) {
  const setup = learnSetup(new Map(Object.entries(files)));
  const commands = Object.fromEntries(Object.entries(setup.commands).map(([key, { value }]) => [key, value]));
  return { ...setup, commands, sources: setup.commands, steps: setup.steps.map(({ step }) => step) };
}

describe("from CI", () => {
  it("takes the commands, the toolchain, the services and the variables, and names their source", () => {
    const postgres = { image: "postgres:${{ matrix.pg }}", env: { POSTGRES_PASSWORD: "pw" }, ports: [5432] };
    const test = job(
      [
        { uses: "actions/setup-node@v4", with: { "node-version": "${{ matrix.node }}", cache: "npm" } },
        "sudo apt-get install -y libvips\nnpm ci --legacy-peer-deps",
        "npx prisma migrate deploy",
        { run: "npm test", env: { DB: "pg://localhost:${{ job.services.postgres.ports[5432] }}", NODE_ENV: "test" } },
        { run: "npm run windows-test", if: "runner.os == 'Windows'" },
      ],
      { strategy: { matrix: { node: [20, 22], pg: [17] } }, services: { postgres } },
    );
    const found = learn({ ...NODE, [CI]: workflow({ test, types: job(["npm ci", "npx tsc --noEmit"]) }) });
    expect(found.commands).toEqual({
      setup: "npm ci --legacy-peer-deps && npx prisma migrate deploy",
      test: "NODE_ENV=test npm test",
      test_files: "NODE_ENV=test npx --no -- vitest run {files}",
      typecheck: "npx tsc --noEmit",
      lint: "npm run lint",
    });
    expect([found.sources.typecheck.source, found.sources.lint.source]).toEqual(["ci.yml, job types", "package.json"]);
    expect(found.variables.value).toEqual({ DB: "pg://localhost:5432" });
    expect(found.services.value).toEqual({ postgres: { ...postgres, image: "postgres:17", ports: ["5432:5432"] } });
    expect(found.ports.value).toEqual([5432]);
    expect(found.steps).toMatchObject([
      { uses: expect.stringMatching(/^actions\/setup-node@\w{40}$/) },
      { run: "sudo apt-get install -y libvips" },
    ]);
    expect(found.steps[0].with).toEqual({ "node-version": "22", "package-manager-cache": "false" });
  });

  it("never copies a deploy step or a secret, and never prints one", () => {
    const token = `ghp_${"aB3d".repeat(9)}`;
    const test = job(
      [
        { uses: "actions/setup-node@v4", with: { "node-version": 22, token: "${{ secrets.PAT }}" } },
        { uses: "aws-actions/configure-aws-credentials@v4", with: { "role-to-assume": "arn:role" } },
        { name: "Ship the image", run: "cp prod.env .env\ndocker push example.com/app" },
        "cp ${{ secrets.FILE }} key.pem",
        `API=${token} npx eslint .`,
        'psql "$PRODUCTION" -c "drop table users"',
        "npm test",
        "npm publish",
      ],
      {
        env: { PRODUCTION: "${{ secrets.DB }}", KEY: token, SONAR_TOKEN: "abc123", MODE: "test" },
        services: { db: { image: "db", credentials: { password: "${{ secrets.P }}" } } },
      },
    );
    const deploy = job(["npx tsc --noEmit", "npm run build"], { environment: "production" });
    const found = learn({ ...NODE, [CI]: workflow({ test, ship: deploy }) });
    const { notCarried, ...copied } = found;
    expect(JSON.stringify(copied)).not.toMatch(/secrets\.|ghp_|abc123|aws|docker|publish|prod|psql|tsc|key\.pem/i);
    expect(found.variables.value).toEqual({ MODE: "test" });
    expect(notCarried.join("\n")).not.toMatch(/ghp_|abc123/);
    expect(notCarried).toEqual(
      expect.arrayContaining([
        "The service db (ci.yml, job test): it needs a secret, or a value that only GitHub knows.",
        "From ci.yml, job test, PRODUCTION, KEY, SONAR_TOKEN: a secret, or a value that only GitHub knows.",
        'From ci.yml, job test, the step "Ship the image": it publishes or deploys.',
        "From ci.yml, job test, the action aws-actions/configure-aws-credentials.",
        "Nothing was taken from ci.yml, job ship.",
      ]),
    );
  });

  it("leaves out a test script that also uploads", () => {
    const files = { "package.json": pkg({ test: "jest && codecov" }), [CI]: workflow({ test: job(["npm test"]) }) };
    expect(learn(files).commands.test).toBeUndefined();
  });

  it("prefers the everyday job, and the run with every feature", () => {
    const jobs = {
      msrv: job(["cargo test --lib"]),
      windows: job(["cargo test --bins"], { "runs-on": "windows-latest" }),
      test: job(["cargo build", "cargo test", "cargo test --all-features", "cargo +nightly fmt --check"]),
    };
    const release = workflow({ test: job(["cargo clippy"]) }, { on: { push: { tags: ["v*"] } } });
    const found = learn({ "Cargo.toml": "", [CI]: workflow(jobs), ".github/workflows/a.yml": release });
    expect(found.commands).toEqual({
      setup: "cargo fetch",
      test: "cargo test --all-features",
      typecheck: "cargo check",
    });
  });

  it("follows reusable workflows and composite actions into `backend/` and `frontend/`", () => {
    const backend = job(["pip install .[test]", "pytest -q", "mypy app"], {
      defaults: { run: { "working-directory": "backend" } },
    });
    const found = learn({
      "backend/pyproject.toml": "",
      "frontend/package.json": pkg({ test: "jest" }),
      "frontend/yarn.lock": "",
      [CI]: workflow({ backend, web: { uses: "./.github/workflows/web.yml", with: { folder: "frontend" } } }),
      ".github/workflows/web.yml": workflow(
        { test: job([{ uses: "./.github/actions/tools" }, "cd ${{ inputs.folder }} && yarn && yarn test"]) },
        { on: { workflow_call: { inputs: { folder: {} } } } },
      ),
      ".github/actions/tools/action.yml": stringify({
        inputs: { node: { default: "24" } },
        runs: { steps: [{ uses: "actions/setup-node@v4", with: { "node-version": "${{ inputs.node }}" } }] },
      }),
    });
    expect(found.commands).toMatchObject({
      setup:
        "(cd backend && python3 -m venv .venv && . .venv/bin/activate && pip install -e .[test]) &&\n" +
        "(cd frontend && yarn install --frozen-lockfile)",
      test_files:
        "(cd backend && . .venv/bin/activate && pytest -q {files:backend}) || failed=1\n" +
        "(cd frontend && npx --no -- jest --runTestsByPath {files:frontend}) || failed=1\n" +
        '[ -z "$failed" ]',
      typecheck: "(cd backend && . .venv/bin/activate && mypy app)",
    });
    expect(found.steps[0].with["node-version"]).toBe("24");
  });

  it("reaches a container job's services, and those of Compose, on localhost", () => {
    const rest = {
      container: "node",
      services: { db: { image: "mysql:9" } },
      env: { URL: "mysql://u@db/x", DB_HOST: "db" },
    };
    const found = learn({
      ...NODE,
      "compose.yml": 'services: { cache: { ports: ["${PORT:-6380}:6379"] }, web: { ports: [8080] } }',
      [CI]: workflow({ test: job(["docker compose up -d cache", "npm test"], rest) }),
    });
    expect(found.variables.value).toEqual({ URL: "mysql://u@localhost/x", DB_HOST: "localhost" });
    expect(found.ports.value).toEqual([6380, 3306]);
    expect(found.notCarried.join()).toContain("its container");
  });

  it("reads a workflow saved on Windows, and names one that it cannot read", () => {
    const text = `\uFEFF${workflow({ test: job(["npm ci\nnpm test -- --silent\n"]) }).replaceAll("\n", "\r\n")}`;
    const found = learn({ ...NODE, [CI]: text, ".github/workflows/bad.yml": "jobs: [", ".travis.yml": "" });
    expect(found.commands.test).toBe("npm test -- --silent");
    expect(found.notCarried).toEqual([
      expect.stringMatching(/^Not read: .*bad\.yml/),
      expect.stringContaining(".travis.yml"),
    ]);
  });

  it.each([
    [
      { os: ["windows-latest", "ubuntu-latest"], py: ["3.9", "3.13", "3.14t", "pypy3.11"] },
      { os: "ubuntu-latest", py: "3.13" },
    ],
    [
      {
        rust: ["nightly", "1.70", "stable"],
        include: [
          { rust: "stable", a: 1 },
          { rust: "beta", b: 1 },
        ],
      },
      { rust: "stable", a: 1 },
    ],
    [{ include: [{ node: 24, os: "macos-14" }, { node: 22 }] }, { node: 22 }],
    ["${{ fromJSON(needs.list.outputs.all) }}", undefined],
  ])("takes one run of the matrix %j", (matrix, combination) => {
    expect(usualCombination(matrix)).toEqual(combination);
  });
});

describe("without CI", () => {
  it("finds .NET, and its SDK's version", () => {
    const found = learn({
      "My App.sln": "",
      "src/App/App.csproj": "",
      "global.json": '{ "sdk": { "version": "9.0.100" } }',
    });
    expect(found.commands).toMatchObject({ setup: "dotnet restore 'My App.sln'", test: "dotnet test 'My App.sln'" });
    expect(found.steps).toMatchObject([{ with: { "global-json-file": "global.json" } }]);
  });

  it("finds projects in subfolders, but no example and no package of a workspace", () => {
    const web = pkg({ test: "vitest" });
    const folders = learn({ "backend/go.mod": "", "frontend/package.json": web, "examples/a/package.json": web });
    expect(folders.commands.test.match(/cd \w+/g)).toEqual(["cd backend", "cd frontend"]);
    expect(learn({ ...NODE, "packages/a/package.json": web }).commands.test).toBe("npm run test");
  });

  it.each(["test:types", "check:type", "lint:ts", "tsc"])("finds the type check `%s`", (name) => {
    expect(learn({ "package.json": pkg({ [name]: "tsc --noEmit" }) }).commands.typecheck).toBe(`npm run ${name}`);
  });

  it("reads .ruby-version and .tool-versions, and names the token that .npmrc reads", () => {
    const npmrc = "# ${OLD}\n//example.com/:_authToken=${NPM_TOKEN}\n";
    const found = learn({ ...NODE, ".ruby-version": "3.4", ".tool-versions": "nodejs 22.1.0\n", ".npmrc": npmrc });
    expect(found.steps).toMatchObject([
      { with: { "node-version-file": ".tool-versions" } },
      { uses: expect.stringContaining("ruby/setup-ruby@") },
    ]);
    expect(found.installSecrets).toEqual({ value: ["NPM_TOKEN"], source: ".npmrc" });
  });
});
