import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { workflow } from "./action-process.ts";
import { relayed } from "./github/relayed.ts";
import { type PlayOptions, playWorkflow } from "./play-workflow.ts";

const AGENT = fileURLToPath(new URL("scripted-agent.mjs", import.meta.url));
const TEAM = { alice: "write", bob: "write", carol: "write", rita: "read", tom: "triage" };

/** A script for scripted-agent.mjs, in a new folder under `parent`. */
export function scriptedAgent(parent: string, entries: object[]) {
  const file = join(mkdtempSync(join(parent, "agent-")), "script.json");
  const rescript = (script: object[]) => writeFileSync(file, JSON.stringify(script));
  rescript(entries);
  writeFileSync(`${file}.calls`, "");
  const calls = () =>
    readFileSync(`${file}.calls`, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { command: [process.execPath, AGENT, file], rescript, calls };
}

/** Publishes with the App's key, and leaves that job's GITHUB_TOKEN no rights. */
export const asApp = ({ app }): PlayOptions => ({
  edit({ jobs: { publish } }) {
    publish.permissions = {};
    Object.assign(publish.steps.at(-1).with, { "app-id": app.id, "private-key": app.privateKey });
  },
});

/** A repository with a small team, Swarmgate's workflows, and the means to play them. */
export function swarmRepo(github, config: object, files = {}, options = {}) {
  const workflows = ["swarm-run", "swarm-gate", "swarm-signal"].map((name) => [
    `.github/workflows/${name}.yml`,
    JSON.stringify(workflow(name)),
  ]);
  const repo = github.createRepo({
    files: { ...Object.fromEntries(workflows), ".github/swarm.yml": JSON.stringify(config), ...files },
    collaborators: TEAM,
    actionsMayOpenPulls: true,
    ...options,
  });
  const play = (name: string, event, playOptions: PlayOptions = {}) =>
    playWorkflow(github, repo, name, event.name.startsWith("pull_request") ? relayed(event) : event, playOptions);
  /** Sets a label, and returns its event. */
  const label = (thread, who: string, name: string) => {
    thread.label(who, name);
    return repo.takeEvents({ all: true }).at(-1);
  };
  return { repo, play, label };
}
