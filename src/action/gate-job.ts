import { getInput, info } from "@actions/core";
import { type Target, targetOf } from "../event-target.ts";
import { handleEvent } from "../handle-event.ts";
import { InputError } from "../text/input-error.ts";
import { logUrl, readEvent, runnerVariable, signIn } from "./step.ts";

/** Returns what went wrong on the way. */
export async function gateJob(): Promise<readonly unknown[]> {
  const target = readTarget();
  if (!target) {
    info("This event changes nothing that Swarmgate shows.");
    return [];
  }
  const { repo, asApp } = await signIn();
  const { results, errors } = await handleEvent(
    { repo, checkMode: asApp ? { kind: "check_run" } : { kind: "status", detailsUrl: logUrl() } },
    target,
  );
  if (results.length === 0 && errors.length === 0) info("No open pull request needed a look.");
  await (await import("./results.ts")).reportResults(results);
  return errors;
}

function readTarget(): Target | null {
  const pull = getInput("pull-request").replace(/^#/, "");
  if (/^[1-9]\d{0,8}$/.test(pull)) return { kind: "pull", number: Number(pull) };
  if (pull !== "") throw new InputError("The input `pull-request` must be a pull request's number.");
  // A workflow's push event lists no files; its `paths` filter has already chosen.
  if (runnerVariable("GITHUB_EVENT_NAME") === "push") return { kind: "sweep" };
  const { name, payload } = readEvent();
  return targetOf(name, payload);
}
