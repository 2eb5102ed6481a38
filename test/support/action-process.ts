import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { parse } from "yaml";
import { built } from "./build.ts";

export const workflow = (name: string) =>
  parse(readFileSync(new URL(`../../workflows/${name}.yml`, import.meta.url), "utf8"));

let runs = 0;

/** Runs the built Action for the gate, with a token that has just the shipped workflow's permissions. */
export function runAction(github, repo, event, inputs = {}, entry = built("action")) {
  const token = repo.actionsToken(workflow("swarm-gate").jobs.judge.permissions);
  const variables = {
    PATH: process.env.PATH,
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: github.url,
    GITHUB_REPOSITORY: repo.fullName,
    GITHUB_RUN_ID: String(++runs),
  };
  return startAction(event, { token, ...inputs }, variables, { entry });
}

/** Runs the built Action as GitHub Actions would: inputs in the environment, outputs in files. */
export async function startAction(
  { name, payload },
  inputs,
  variables,
  { entry = built("action"), node = process.execPath, onLine, cancelSignal } = {},
) {
  const folder = mkdtempSync(join(tmpdir(), "action-"));
  const file = (fileName: string, content = "") => {
    writeFileSync(join(folder, fileName), content);
    return join(folder, fileName);
  };
  const env = {
    ...variables,
    GITHUB_EVENT_NAME: name,
    GITHUB_EVENT_PATH: file("event.json", JSON.stringify(payload)),
    GITHUB_OUTPUT: file("output"),
    GITHUB_STEP_SUMMARY: file("summary"),
    ...Object.fromEntries(Object.entries(inputs).map(([key, value]) => [`INPUT_${key.toUpperCase()}`, String(value)])),
  };
  const child = execa(node, [entry], {
    cwd: variables.GITHUB_WORKSPACE ?? folder,
    env,
    extendEnv: false,
    reject: false,
    all: true,
    // GitHub Actions cancels a step with SIGINT, and kills it if it does not end.
    cancelSignal,
    killSignal: "SIGINT",
    forceKillAfterDelay: 10_000,
  });
  if (onLine) createInterface({ input: child.all }).on("line", onLine);
  const { exitCode, all } = await child;
  const outputs = [...readFileSync(env.GITHUB_OUTPUT, "utf8").matchAll(/^(.+)<<(.+)\n([\s\S]*?)\n\2$/gm)];
  const summary = readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
  rmSync(folder, { recursive: true });
  return { exitCode, log: all, summary, outputs: Object.fromEntries(outputs.map(([, key, , value]) => [key, value])) };
}
