import { builtinFiles } from "../builtin.ts";
import { CODEOWNERS_PATHS, CONFIG_PATHS, parseConfig } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import { entryPaths, promptPaths, rootPromptFolders } from "../plan/roster/repository-personas.ts";
import { loadRoster, ROSTER_PATHS, type Roster } from "../plan/roster/roster.ts";
import { OUTCOMES_TABLE } from "../plan/routing/outcome-table.ts";
import type { Files, ReadFiles } from "../text/files.ts";
import { catchInputError, type Parsed, type Problem } from "../text/input-error.ts";
import { AGENTS_FILE, routerPolicyOf } from "./router-policy.ts";

/** A repository's Swarmgate settings: its config, its personas and recipes, and the files that they came from. */
export interface Project {
  readonly config: Parsed<Config>;
  readonly roster: Roster;
  readonly files: Files;
}

/**
 * Calls `read` once, or up to three times if the config lists `personas`. An invalid file is reported in `config` or
 * `roster.problems`; only a failure of `read` throws.
 */
export async function loadProject(read: ReadFiles): Promise<Project> {
  const baseFiles = await read([...CONFIG_PATHS, ...ROSTER_PATHS, ...CODEOWNERS_PATHS, OUTCOMES_TABLE, AGENTS_FILE]);
  const { config, problems } = withRouterPolicy(
    catchInputError(() => parseConfig(baseFiles)),
    baseFiles,
  );
  const entries = config.ok ? config.value.personas : [];
  const readMore = async (known: Files, paths: readonly string[]): Promise<Files> =>
    paths.length === 0 ? known : new Map([...known, ...(await read(paths))]);
  const withEntries = await readMore(baseFiles, entryPaths(entries));
  const files = await readMore(withEntries, promptPaths(withEntries, entries));

  // A change inside a folder listed in `personas` gets the `full` recipe. A catalog file stands for the folder that
  // holds it, but at the root that would be the whole repository, so the folders of its prompts are listed instead.
  const personas = [...entries, ...rootPromptFolders(files, entries)];

  return {
    config: config.ok ? { ok: true, value: { ...config.value, personas } } : config,
    roster: withRoutingProblems(loadRoster(builtinFiles(), files, entries), problems),
    files,
  };
}

/**
 * Applies the `persona_router` block of AGENTS.md. An invalid block stops persona routing but leaves the config valid:
 * many people and tools edit that file, and a mistake there must not make the gate block all merges.
 */
function withRouterPolicy(
  config: Parsed<Config>,
  files: Files,
): { config: Parsed<Config>; problems: readonly Problem[] } {
  if (!config.ok) return { config, problems: [] };
  const policy = catchInputError(() => routerPolicyOf(files));
  if (!policy.ok) return { config, problems: policy.problems };
  const persona_router = policy.value ?? config.value.persona_router;
  return { config: { ok: true, value: { ...config.value, persona_router } }, problems: [] };
}

function withRoutingProblems(roster: Roster, problems: readonly Problem[]): Roster {
  return {
    ...roster,
    problems: [...problems, ...roster.problems],
    routingProblem: problems[0] ?? roster.routingProblem,
  };
}
