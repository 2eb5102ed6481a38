import { openRepository } from "../git/repository.ts";
import { type InitOptions, init } from "../setup/init/init.ts";
import { renderInit } from "../setup/init/render.ts";
import { print, printJson } from "./output.ts";

/** Returns the exit code: 1 if something could not be done on GitHub. */
export async function initCommand(options: InitOptions & { json?: boolean }): Promise<number> {
  const result = await init(await openRepository(process.cwd()), options, process.env);
  if (options.json) printJson(result);
  else print(renderInit(result));
  return result.problems.length > 0 ? 1 : 0;
}
