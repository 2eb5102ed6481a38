import { readFileSync } from "node:fs";
import { getInput, info, setFailed, setSecret } from "@actions/core";
import { appToken } from "../github/app-token.ts";
import { connect } from "../github/connect.ts";
import { appCredentials } from "../github/credentials.ts";
import { Repo } from "../github/repo.ts";
import type { Context } from "../handlers/context.ts";
import { handle } from "../handlers/handle.ts";
import { type Target, targetOf } from "../handlers/targets.ts";
import { InputError } from "../input/input-error.ts";
import { printable } from "../report/terminal.ts";
import { describeFailure, signInFailure } from "./failures.ts";
import { reportResults } from "./results.ts";

function runnerVariable(name: string): string {
  const value = process.env[name];
  if (!value) throw new InputError(`${name} is not set. This program runs as a step of a GitHub Actions workflow.`);
  return value;
}

function readTarget(): Target | null {
  const pull = getInput("pull-request").replace(/^#/, "");
  if (/^[1-9]\d{0,8}$/.test(pull)) return { kind: "pull", number: Number(pull) };
  if (pull !== "") throw new InputError("The input `pull-request` must be a pull request's number.");
  const event = runnerVariable("GITHUB_EVENT_NAME");
  // A workflow's push event lists no files; its `paths` filter has already chosen.
  if (event === "push") return { kind: "sweep" };
  return targetOf(event, JSON.parse(readFileSync(runnerVariable("GITHUB_EVENT_PATH"), "utf8")));
}

async function readContext(): Promise<Context> {
  const fullName = runnerVariable("GITHUB_REPOSITORY");
  const api = process.env.GITHUB_API_URL;
  const [id, key] = [getInput("app-id"), getInput("private-key")];
  if (id === "" && key === "") {
    const detailsUrl = `${runnerVariable("GITHUB_SERVER_URL")}/${fullName}/actions/runs/${runnerVariable("GITHUB_RUN_ID")}`;
    const token = getInput("token");
    if (token === "") throw new InputError("The input `token` is empty. Leave it out to use GITHUB_TOKEN.");
    return { repo: new Repo(connect(token, api), fullName), voice: { kind: "status", detailsUrl } };
  }
  const credentials = appCredentials(["The input `app-id`", id], ["The input `private-key`", key]);
  const token = await appToken(credentials, fullName, api).catch((error: unknown) => {
    throw signInFailure(error, fullName);
  });
  setSecret(token);
  return { repo: new Repo(connect(token, api), fullName), voice: { kind: "check_run" } };
}

function fail(error: unknown): void {
  setFailed(printable(describeFailure(error, getInput("app-id") === "" ? "token" : "app")));
}

try {
  const target = readTarget();
  if (target) {
    const { results, errors } = await handle(await readContext(), target);
    if (results.length === 0 && errors.length === 0) info("No open pull request needed a look.");
    for (const error of errors) fail(error);
    await reportResults(results);
  } else {
    info("This event changes nothing that Swarmgate shows.");
  }
} catch (error) {
  fail(error);
}
