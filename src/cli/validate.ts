import { CONFIG_PATHS } from "../config/config.ts";
import { configWarnings } from "../project/config-warnings.ts";
import { localMemory } from "../project/outcomes/memory.ts";
import { describeProblem } from "../text/input-error.ts";
import { escapeInvisible } from "../text/terminal.ts";
import { localProject } from "./local-project.ts";
import { print, printJson, warn } from "./output.ts";

/** Resolves to whether the config, the recipes and the personas are all valid. */
export async function validateCommand(options: { json?: boolean }): Promise<boolean> {
  const project = await localProject();
  const { config, roster, files } = project;
  const problems = [...(config.ok ? [] : config.problems), ...roster.problems];
  const valid = problems.length === 0;
  const configPath = CONFIG_PATHS.find((path) => files.has(path)) ?? null;
  const recipes = [...roster.recipes.keys()].sort();
  const personas = [...roster.personas.keys()].sort();

  if (options.json) {
    printJson({ valid, problems, config: configPath, recipes, personas });
  } else if (valid) {
    print(configPath ? `${configPath} is valid.` : `There is no ${CONFIG_PATHS[0]}, so the defaults apply.`);
    print(`${recipes.length} recipes (${recipes.join(", ")}) and ${personas.length} personas are valid.`);
  } else {
    for (const problem of problems) warn(escapeInvisible(describeProblem(problem)));
  }
  const { outcomesNote } = await localMemory(project, undefined);
  for (const warning of [
    ...(config.ok ? configWarnings(config.value, roster) : []),
    ...(outcomesNote ? [outcomesNote] : []),
  ])
    warn(`Warning: ${escapeInvisible(warning)}`);
  return valid;
}
