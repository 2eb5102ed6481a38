import { renderVerdictText } from "../gate/render.ts";
import { readVerdict, verdictJson } from "../pull-flow/inspect-pull.ts";
import { print, printJson } from "./output.ts";
import { withRemotePull } from "./remote.ts";

/** Returns the exit code: 0 only if the gate passes. */
export async function gateCommand(options: { pr: string; json?: boolean }): Promise<number> {
  const result = await withRemotePull(options.pr, readVerdict);
  if (options.json) printJson(verdictJson(result));
  else print(renderVerdictText(result));
  return result.state === "success" ? 0 : 1;
}
