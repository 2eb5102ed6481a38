import { type Verdict, verdict } from "../gate/verdict.ts";
import type { Snapshot } from "../github/snapshot.ts";
import type { Context } from "../handlers/context.ts";
import { judgeHead, judgePull } from "../handlers/judge-pull.ts";
import { renderCheck } from "../report/verdict-check.ts";
import { renderVerdictText } from "../report/verdict-text.ts";
import { print, printJson } from "./output.ts";
import { withRemotePull } from "./remote.ts";

/** Returns the exit code: 0 only if the gate passes. */
export async function gateCommand(options: { pr: string; json?: boolean }): Promise<number> {
  const result = await withRemotePull(options.pr, verdictOn);
  if (options.json) printJson(verdictJson(result));
  else print(renderVerdictText(result));
  return result.state === "success" ? 0 : 1;
}

export async function verdictOn(context: Context, snapshot: Snapshot): Promise<Verdict> {
  const { state } = snapshot.subject;
  if (state !== "OPEN")
    return verdict("pending", `The pull request is ${state.toLowerCase()}, and only open ones are judged`);
  return judgeHead(context, snapshot, await judgePull(context, snapshot.subject));
}

export function verdictJson(result: Verdict): Verdict {
  const { state, approvals, next, notes, problems } = result;
  return { state, title: renderCheck(result).title, approvals, next, notes, problems };
}
