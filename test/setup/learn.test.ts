import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { detectCommands } from "../../src/config/detect-commands.ts";
import { usualCombination } from "../../src/setup/init/ci/matrix.ts";
import { configText } from "../../src/setup/init/config-text.ts";
import { learnSetup } from "../../src/setup/init/learn.ts";
import { yamlStyleOf } from "../../src/setup/init/yaml-style.ts";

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

const withSteps = (files, steps, rest) => learn({ ...files, [CI]: workflow({ test: job(steps, rest) }) });

describe("an application's CI", () => {
  it("splits Rails' tasks, so that setup runs no test", () => {
    const found = withSteps({ Gemfile: "" }, ["bin/rails db:test:prepare test test:system"]);
    expect(found.commands.setup).toMatch(/bundle install && bin\/rails db:test:prepare$/);
    expect(found.commands.test).toBe("bin/rails test");
    expect(found.notCarried).toEqual(["From ci.yml, job test, `bin/rails test:system`: it needs a browser."]);
  });

  it("builds Laravel's front end in setup, and follows Composer's scripts", () => {
    const scripts = { test: ["@clear", "pest --parallel"], clear: "@php artisan config:clear", analyse: "phpstan" };
    const files = { "composer.json": JSON.stringify({ scripts }), "package.json": pkg({ build: "vite build" }) };
    const steps = ["composer install", "npm i", "npm run build", "php8.4 artisan db:seed", "composer analyse"];
    expect(withSteps(files, [...steps, "composer test"]).commands).toEqual({
      setup: "composer install && npm install --no-package-lock && npm run build && php8.4 artisan db:seed",
      test: "composer test",
      test_files: "vendor/bin/pest --parallel {files}",
      typecheck: "composer analyse",
    });
  });

  it.each([
    [NODE, "npm test -- --shard=1/3", "npm test"],
    [NODE, "pnpm turbo run test", "pnpm turbo run test"],
    [{ "setup.py": "" }, "uv run pytest --splits 4 --group 1 -q", "uv run pytest -q"],
    [{ "composer.json": "{}" }, "php8.3 ./vendor/bin/phpunit", "php8.3 ./vendor/bin/phpunit"],
    [{ "Cargo.toml": "" }, "cargo nextest run --lib --bins", "cargo test --lib --bins"],
    [{ "go.mod": "" }, "make unittest", "make unittest"],
    [{ "go.mod": "" }, "(cd ui && yarn)\nmake test", "make test"],
    [{ "go.mod": "" }, "cd ui\ncd -\nmake test", "make test"],
  ])("takes the whole test suite, in the right folder: %#", (files, run, test) => {
    expect(withSteps(files, [run]).commands.test.replace(/^\. \S+ && /, "")).toBe(test);
  });

  it.each(["cd /srv/app && npx jest", { run: "npx jest", "working-directory": "/srv/app" }])(
    "does not take a folder elsewhere for one of the repository: %j",
    (step) => {
      const found = withSteps(NODE, ["npm run lint", step]);
      expect(found.commands.test).toBe("npm run test");
      expect(found.notCarried.join()).toContain("it runs outside the checkout");
    },
  );

  it("writes a setup that can run twice, and leaves uv.lock alone", () => {
    const found = withSteps({ "pyproject.toml": "", "uv.lock": "" }, ["uv sync", "mkdir data", "uv run pytest"]);
    expect(found.commands.setup).toBe("uv sync --frozen && mkdir -p data");
  });

  it("takes a script that installs for setup, and no lint script that formats", () => {
    const scripts = { setup: ["composer install", "npx vite build"], lint: "pint --parallel" };
    const found = withSteps({ "composer.json": JSON.stringify({ scripts }) }, [
      "composer setup",
      "composer lint",
      "pest",
    ]);
    expect(found.commands.setup).toBe("composer install --no-interaction && composer setup");
    expect(found.notCarried).toEqual(["From ci.yml, job test, `composer lint`: it rewrites files."]);
  });

  it("installs a global tool with npm, and takes no package of end-to-end tests", () => {
    const files = {
      ...NODE,
      "api/package.json": pkg({ test: "jest" }),
      "e2e_tests/package.json": pkg({ test: "jest" }),
    };
    const found = withSteps(files, ["pnpm add -g turbo", "npm -C api test", "npm -C e2e_tests test"]);
    expect(found.commands.test).toBe("(cd api && npm test)");
    expect(found.steps).toEqual([{ run: "npm install -g turbo" }]);
    expect(found.notCarried).toEqual([
      "From ci.yml, job test, `npm test` in e2e_tests: it checks no project that init chose.",
    ]);
  });

  it("reads the steps of a parallel group", () => {
    expect(withSteps(NODE, [{ parallel: [{ run: "npx jest" }] }]).commands.test).toBe("npx jest");
  });

  it("takes the database of a copied migration, and names the services beside a test that it does not know", () => {
    const jobs = {
      lint: job(["bin/rails db:prepare", "bin/rubocop"], { services: { db: { image: "postgres" } } }),
      test: job(["bin/split_suite"], { services: { cache: { image: "redis" } } }),
    };
    const found = learn({ Gemfile: "", [CI]: workflow(jobs) });
    expect(found.ports.value).toEqual([5432]);
    expect(found.notCarried).toContain("If your tests need cache, copy the services of ci.yml, job test.");
  });

  it("restores the solution that CI tests", () => {
    const found = withSteps({ "All.sln": "" }, ["dotnet test Web.slnf"]);
    expect(found.commands.setup).toBe("dotnet restore Web.slnf");
  });

  it("installs the pnpm that package.json names", () => {
    const files = { "package.json": pkg({ test: "jest" }, { packageManager: "pnpm@9.1.0" }) };
    const found = withSteps(files, [{ uses: "pnpm/action-setup@v4" }, "pnpm test"]);
    expect(found.steps).toMatchObject([{ run: "npm install --global pnpm@9.1.0" }]);
  });

  it("names an `echo` that writes a file, and no step whose work is done", () => {
    const steps = [{ uses: "dtolnay/rust-toolchain@master" }, "echo hello", "echo A=1 >> .env", "cargo build"];
    expect(withSteps({ "Cargo.toml": "" }, [...steps, "cargo test"]).notCarried).toEqual([
      "From ci.yml, job test, `echo A=1 >> .env`: it writes a file or sets a variable.",
      "From ci.yml, job test, `cargo build`: no copied command seems to need it.",
    ]);
  });

  it("copies no password of another host, and no token from a script or a service's options", () => {
    const token = `ghp_${"aB3d".repeat(9)}`;
    const found = withSteps(
      { "package.json": pkg({ test: `KEY=${token} jest` }) },
      ["pip install -i https://me:hunter2@example.com/simple tool", "npm test"],
      {
        env: { REMOTE: "postgres://me:hunter2@db.example.com/x", LOCAL: "postgres://me:pw@127.0.0.1/x" },
        services: { db: { image: "redis", options: `-e KEY=${token}` } },
      },
    );
    expect(JSON.stringify(found)).not.toMatch(/ghp_|hunter2/);
    expect(Object.keys(found.variables.value)).toEqual(["LOCAL"]);
  });
});

describe("odd files", () => {
  const repeat = (count, item) => Array.from({ length: count }, (_, at) => item(at));

  it.each([
    ["that multiply", repeat(10, (at) => [at ? `s${at}` : "test", `npm run s${at + 1};`.repeat(20)])],
    ["nested deeply", repeat(50, (at) => [at ? `s${at}` : "test", `jest && npm run s${at + 1}`])],
    ["with a very long line", [["test", `${"time ".repeat(7000)}jest`]]],
    ["with a very long pattern", [["test", `run-s ${"*a".repeat(40_000)}`]]],
  ])("copies no scripts %s, since they could hide a deploy step", (_name, scripts) => {
    const files = { "package.json": pkg({ ...Object.fromEntries(scripts), lint: "eslint ." }) };
    const found = withSteps(files, ["npm run lint", "npm test"]);
    expect(found.commands.test).toBeUndefined();
    expect(found.notCarried.join()).toContain("for init to check");
    expect(detectCommands(new Map(Object.entries(files))).verify.test).toBe("npm run test");
  });

  it("gets past options and patterns that could be matched in many ways", () => {
    const scripts = { test: "jest", lint: `run-s ${"*a".repeat(30)}b`, ["a".repeat(90)]: "" };
    const found = withSteps({ "package.json": pkg(scripts) }, [`python ${"-W ".repeat(200)}x`, "npm test"]);
    expect(found.commands.test).toBe("npm test");
  });

  it("stops at an action that calls itself many times", () => {
    const steps = repeat(500, () => ({ uses: "./.github/a" }));
    const found = withSteps({ ...NODE, ".github/a/action.yml": stringify({ runs: { steps } }) }, steps);
    expect(found.notCarried).toContain("Not read: the workflows' steps after the first 3000.");
  });

  it.each(["\n", "\r", "\u0085", "\u2028"])("keeps a job's name with %j inside its comment", (lineBreak) => {
    const files = { ...NODE, [CI]: workflow({ [`test${lineBreak}added: 1`]: job(["npm test"]) }) };
    const setup = learnSetup(new Map(Object.entries(files)));
    const text = configText({ bots: [], setup, allowedHosts: [], style: yamlStyleOf(new Map()) });
    const lines = text.split(/[\n\r\u0085\u2028]/).filter((line) => line.includes("added"));
    expect(new Set(lines.map((line) => line.trim()[0]))).toEqual(new Set(["#"]));
    expect(Object.keys(parse(text))).toEqual(["version", "gate", "run"]);
  });

  it("leaves out variables that grow without bound", () => {
    const step = { run: "npm test", env: { C: "${{ env.B }}".repeat(2000) } };
    const test = job([step], { env: { B: "${{ env.A }}".repeat(2000) } });
    const found = learn({ ...NODE, [CI]: workflow({ test }, { env: { A: "a".repeat(1000) } }) });
    expect(Object.keys(found.variables.value)).toEqual(["A"]);
  });
});

describe("without CI", () => {
  it("copies the example of a missing .env, and guesses `go vet`; with CI it does neither", () => {
    const files = { "go.mod": "", ".env.example": "" };
    expect(learn(files).commands).toMatchObject({
      setup: "go mod download && cp .env.example .env",
      typecheck: "go vet ./...",
    });
    expect(learn({ ...files, ".env": "" }).commands.setup).toBe("go mod download");
    const { commands } = learn({ ...files, [CI]: workflow({ test: job(["go test ./..."]) }) });
    expect([commands.setup, commands.typecheck]).toEqual(["go mod download", undefined]);
  });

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
