// Observes what a built package offers its users, from the outside, as lists of lines such as `plan --json`.
import { mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parse } from "yaml";
import { settingsOf } from "../support/github/model/settings.ts";
import { GitHubStandIn } from "../support/github/stand-in.ts";
import { freePort } from "../support/loopback.ts";
import { scriptedAgent } from "../support/swarm-repo.ts";
import { checkout, runConfig, SCRIPT } from "./site.ts";

const CONFIG = ".github/swarm.yml";
const RISKY = { "db/migrate/1.sql": "DROP TABLE users;\n", "src/auth/session.ts": "export const token = 1;\n" };

const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found);

/** Each value's path and type, such as `risk.signals[].id: string`. */
function jsonKeys(value: unknown, path = ""): string[] {
  if (Array.isArray(value)) return [`${path}: array`, ...value.flatMap((item) => jsonKeys(item, `${path}[]`))];
  if (value === null || typeof value !== "object") return [`${path}: ${value === null ? "null" : typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => jsonKeys(item, path ? `${path}.${key}` : key));
}

/** Each key of a JSON Schema, and each value that it lists for one, such as `run.mode = parallel`. */
function configKeys(schema, path = ""): string[] {
  const below = Object.entries(schema.properties ?? {});
  if (schema.additionalProperties) below.push(["*", schema.additionalProperties]);
  return [
    ...(schema.enum ?? []).map((value) => `${path} = ${value}`),
    ...(schema.anyOf ?? []).flatMap((choice) => configKeys(choice, path)),
    ...(schema.items ? configKeys(schema.items, path) : []),
    ...below.flatMap(([key, child]) => {
      const childPath = path ? `${path}.${key}` : key;
      return [childPath, ...configKeys(child, childPath)];
    }),
  ];
}

function fromFiles({ packageRoot }) {
  const read = (path: string) => readFileSync(join(packageRoot, path), "utf8");
  const { inputs, outputs } = parse(read("action.yml"));
  const { bin, exports } = JSON.parse(read("package.json"));
  return {
    "package entries": [...Object.keys(bin), ...Object.keys(exports)],
    "library types": matches(read("dist/index.d.ts"), /^export (?:interface|type|function) (\w+)/gm),
    "Action inputs": Object.entries(inputs).map(([name, it]) => (it.default ? `${name} = ${it.default}` : name)),
    "Action outputs": Object.keys(outputs),
    "config keys": configKeys(JSON.parse(read("swarm.schema.json"))),
  };
}

async function fromHelp({ swarmgate }) {
  const help = async (...command: string[]) => (await swarmgate([...command, "--help"])).stdout;
  const flagsIn = (text: string) => matches(text, /^ {2}(?:-\w, )?(--[\w-]+)/gm);
  const top = await help();
  const lines = flagsIn(top);
  for (const command of matches(top, /^ {2}(?!help)([a-z]+) /gm)) {
    const text = await help(command);
    const choices = matches(text, /\(choices:([^)]+)\)/g).flatMap((list) => matches(list, /"(.+?)"/g));
    lines.push(command, ...[...flagsIn(text), ...choices].map((word) => `${command} ${word}`));
  }
  return { "commands, flags and choices": lines };
}

async function fromLocalCommands({ home, root, git, write, commit, json }) {
  const agent = scriptedAgent(home, SCRIPT);
  const run = runConfig(agent.command);
  write({ [CONFIG]: "comment: never\n" });
  const invalid = await json("validate");
  write({ [CONFIG]: JSON.stringify({ run, gate: { mutual_review: true } }) });
  const completed = await json("run", "--title", "Add a", "--recipe", "pair");
  // This run has the optional keys `reason` and `fallbackReason`.
  agent.rescript([{ when: { role: "planner" }, result: { tasks: [], cannot_split: "It is one line." } }]);
  const waiting = await json("run", "--title", "Add a", "--recipe", "team");
  // backtest skips a commit whose file is missing from the clone.
  await commit("Add a note", { "note.txt": "lost\n" });
  const blob = await git("rev-parse", "HEAD:note.txt");
  await git("rm", "note.txt");
  await git("commit", "-m", "Remove the note");
  rmSync(join(root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  await commit("Drop the users", RISKY);
  return {
    "plan --json": jsonKeys(await json("plan")),
    "backtest --json": jsonKeys(await json("backtest")),
    "validate --json": [invalid, await json("validate")].flatMap((result) => jsonKeys(result)),
    "run --json": [waiting, completed].flatMap((result) => jsonKeys(result)),
  };
}

async function fromSetup({ repo, git, json }) {
  const settings = settingsOf(repo);
  settings.labels = [];
  await git("remote", "add", "origin", `git@github.com:${repo.fullName}.git`);
  const init = await json("init", "--uses", "acme/swarmgate@v1");
  const doctor = await json("doctor");
  return {
    "init --json": jsonKeys(init),
    "doctor --json": jsonKeys(doctor),
    "doctor's ids": doctor.findings.map(({ id }) => id),
    "labels that init creates": settings.labels,
  };
}

async function fromPullRequest({ packageRoot, github, repo, git, json }) {
  const library = await import(pathToFileURL(join(packageRoot, "dist/index.js")).href);
  const pull = repo.openPull("alice", RISKY);
  pull.approve("rita");
  const input = { repository: repo.fullName, number: pull.number, token: repo.userToken("ada"), apiUrl: github.url };
  const verdicts = [await library.gate(input)];
  const printed = [await json("gate", "--pr", `${repo.fullName}#${pull.number}`)];
  repo.push("ada", { [CONFIG]: "comment: never\n" });
  verdicts.push(await library.gate(input));
  printed.push(await json("gate", "--pr", `${repo.fullName}#${pull.number}`));

  const change = { diff: await git("show"), title: "Drop the users", body: "", labels: [], config: "version: 1" };
  const labels = ["swarm:team", "swarm:full", "security", "release", "migration", "breaking-change", "api"];
  const planWith = (label: string) => library.plan({ title: "Reword a message", labels: [label] });
  return {
    "library exports": Object.keys(library),
    "gate --json": printed.flatMap((verdict) => jsonKeys(verdict)),
    "gate()": verdicts.flatMap((verdict) => jsonKeys(verdict)),
    "plan()": jsonKeys(await library.plan(change)),
    "labels that change a plan": [
      ...(await Promise.all(labels.map(async (label) => `${label} gives ${(await planWith(label)).recipe}`))),
      `persona:designer gives ${(await planWith("persona:designer")).route.persona}`,
    ],
  };
}

async function fromServer({ github, swarmgate }) {
  const repo = github.createRepo({ collaborators: { alice: "write" } });
  const pull = repo.openPull("alice", RISKY);
  const event = repo.takeEvents().find(({ name }) => name === "pull_request");
  const { id, privateKey: PRIVATE_KEY, webhookSecret: WEBHOOK_SECRET } = github.app;
  const PORT = String(await freePort());
  const server = swarmgate(["serve"], { APP_ID: String(id), PRIVATE_KEY, WEBHOOK_SECRET, HOST: "127.0.0.1", PORT });
  const url = (path: string) => `http://127.0.0.1:${PORT}${path}`;
  const until = async (condition: () => unknown) => {
    const deadline = Date.now() + 60_000;
    while (!(await condition())) {
      if (server.exitCode !== null || Date.now() > deadline) throw new Error("The server did not do its work.");
      await sleep(50);
    }
  };
  try {
    await until(() => fetch(url("/"), { method: "HEAD" }).catch(() => undefined));
    const answers = {
      "POST /api/github/webhooks": await github.deliver(url("/api/github/webhooks"), event),
      "GET /healthz": await fetch(url("/healthz")),
      "GET /metrics": await fetch(url("/metrics")),
    };
    await until(() => pull.check() && pull.comments().length > 0);
    const checks = await fetch(`${github.url}/repos/${repo.fullName}/commits/${pull.head}/check-runs`, {
      headers: { authorization: `token ${repo.userToken("alice")}` },
    });
    return {
      routes: Object.keys(answers).filter((route) => answers[route].ok),
      metrics: matches(await answers["GET /metrics"].text(), /^# TYPE (swarmgate_.+)/gm),
      "check names": (await checks.json()).check_runs.map(({ name }) => name),
      "comment markers": matches(pull.comments()[0].body, /^(<!--.+?-->)/g),
    };
  } finally {
    server.kill("SIGKILL");
    await server;
  }
}

export async function observeSurface(packageRoot: string): Promise<Record<string, string[]>> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "swarmgate-surface-")));
  const github = await GitHubStandIn.start();
  try {
    const repo = github.createRepo({ collaborators: { ada: "admin", alice: "write", rita: "read" } });
    const variables = { GITHUB_API_URL: github.url, GITHUB_TOKEN: repo.userToken("ada") };
    const site = { packageRoot, home, github, repo, ...(await checkout(home, { packageRoot, variables })) };
    const surface = {};
    // In this order: a later step uses the config and the commit that fromLocalCommands leaves.
    for (const observe of [fromFiles, fromHelp, fromLocalCommands, fromSetup, fromPullRequest, fromServer]) {
      for (const [part, lines] of Object.entries(await observe(site))) surface[part] = [...new Set(lines)].sort();
    }
    return surface;
  } finally {
    await github.close();
    rmSync(home, { recursive: true, force: true });
  }
}
