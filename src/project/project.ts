import { builtinFiles } from "../builtin.ts";
import { CODEOWNERS_PATHS, CONFIG_PATHS, parseConfig } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import { entryPaths, promptPaths, rootPromptFolders } from "../plan/roster/repository-personas.ts";
import { loadRoster, ROSTER_PATHS, type Roster } from "../plan/roster/roster.ts";
import { OUTCOMES_TABLE } from "../plan/routing/outcome-table.ts";
import type { Files, ReadFiles } from "../text/files.ts";
import { catchInputError, type Parsed, type Problem } from "../text/input-error.ts";
import { AGENTS_FILE, routerPolicyOf } from "./router-policy.ts";

/** What a repository says about how Swarmgate should treat it. */
export interface Project {
  readonly config: Parsed<Config>;
  readonly roster: Roster;
  readonly files: Files;
}

/**
 * One read, or up to three if the config names more rosters. A bad file is reported in `config` or `roster.problems`.
 * Only a failure of `read` throws.
 */
export async function loadProject(read: ReadFiles): Promise<Project> {
  const first = await read([...CONFIG_PATHS, ...ROSTER_PATHS, ...CODEOWNERS_PATHS, OUTCOMES_TABLE, AGENTS_FILE]);
  const { config, faults } = withRouterPolicy(
    catchInputError(() => parseConfig(first)),
    first,
  );
  const entries = config.ok ? config.value.personas : [];
  const more = async (known: Files, paths: readonly string[]): Promise<Files> =>
    paths.length === 0 ? known : new Map([...known, ...(await read(paths))]);
  const withEntries = await more(first, entryPaths(entries));
  const files = await more(withEntries, promptPaths(withEntries, entries));

  // A change below an entry of `personas` is `full`. The root's catalog cannot stand for its folder, as others do.
  const personas = [...entries, ...rootPromptFolders(files, entries)];

  let roster: Roster | undefined;
  return {
    config: config.ok ? { ok: true, value: { ...config.value, personas } } : config,
    // Parsed on first use: the gate alone never needs it.
    get roster(): Roster {
      roster ??= withFaults(loadRoster(builtinFiles(), files, entries), faults);
      return roster;
    },
    files,
  };
}

/** A broken block stops only the routing. AGENTS.md is everybody's file, and must not be able to close the gate. */
function withRouterPolicy(
  config: Parsed<Config>,
  files: Files,
): { config: Parsed<Config>; faults: readonly Problem[] } {
  if (!config.ok) return { config, faults: [] };
  const policy = catchInputError(() => routerPolicyOf(files));
  if (!policy.ok) return { config, faults: policy.problems };
  const persona_router = policy.value ?? config.value.persona_router;
  return { config: { ok: true, value: { ...config.value, persona_router } }, faults: [] };
}

function withFaults(roster: Roster, faults: readonly Problem[]): Roster {
  return { ...roster, problems: [...faults, ...roster.problems], routingFault: faults[0] ?? roster.routingFault };
}
