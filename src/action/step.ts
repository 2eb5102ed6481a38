import { readFileSync } from "node:fs";
import { getInput, setSecret } from "@actions/core";
import { appToken } from "../github/app-token.ts";
import { connect } from "../github/connect.ts";
import { appCredentials } from "../github/credentials.ts";
import { Repo } from "../github/repo.ts";
import { InputError } from "../text/input-error.ts";
import { signInFailure } from "./failures.ts";

// What GitHub Actions gives this workflow step: its variables, its event and its credentials.

export function workflowVariable(name: string): string {
  const value = process.env[name];
  if (!value) throw new InputError(`${name} is not set. This program runs as a step of a GitHub Actions workflow.`);
  return value;
}

export function readEvent(): { name: string; payload: unknown } {
  return {
    name: workflowVariable("GITHUB_EVENT_NAME"),
    payload: JSON.parse(readFileSync(workflowVariable("GITHUB_EVENT_PATH"), "utf8")),
  };
}

export function readMinutes(): number {
  const minutes = Number(getInput("minutes") || 320);
  if (minutes > 0 && minutes <= 7200) return minutes;
  throw new InputError("The input `minutes` must be a number above 0, and at most 7200.");
}

export function webUrl(): string {
  return `${workflowVariable("GITHUB_SERVER_URL")}/${workflowVariable("GITHUB_REPOSITORY")}`;
}

export function logUrl(): string {
  return `${webUrl()}/actions/runs/${workflowVariable("GITHUB_RUN_ID")}`;
}

/**
 * Signs in as the App if its key is given, and else with `token`. An App's token lasts an hour, so each step makes its
 * own.
 */
export async function signIn(): Promise<{ repo: Repo; token: string; asApp: boolean }> {
  const fullName = workflowVariable("GITHUB_REPOSITORY");
  const api = process.env.GITHUB_API_URL;
  const [id, key] = [getInput("app-id"), getInput("private-key")];
  const asApp = id !== "" || key !== "";
  const token = asApp
    ? await appToken(appCredentials(["The input `app-id`", id], ["The input `private-key`", key]), fullName, api).catch(
        (error: unknown) => {
          throw signInFailure(error, fullName);
        },
      )
    : getInput("token");
  if (token === "") throw new InputError("The input `token` is empty. Leave it out to use GITHUB_TOKEN.");
  if (asApp) setSecret(token);
  return { repo: new Repo(connect(token, api), fullName), token, asApp };
}
