import { builtinFiles } from "../builtin.ts";
import { OUTCOMES_TABLE } from "../casting/outcome-table.ts";
import { CODEOWNERS_PATHS } from "../config/codeowners.ts";
import { CONFIG_PATHS, parseConfig } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import type { Files, ReadFiles } from "../input/files.ts";
import { type Checked, checked } from "../input/input-error.ts";
import { loadRoster, ROSTER_PATHS, type Roster } from "../roster/roster.ts";

/** What a repository says about how Swarmgate should treat it. */
export interface Project {
  readonly config: Checked<Config>;
  readonly roster: Roster;
  readonly files: Files;
}

/** A bad file is reported in `config` or `roster.problems`. Only a failure of `read` throws. */
export async function loadProject(read: ReadFiles): Promise<Project> {
  const files = await read([...CONFIG_PATHS, ...ROSTER_PATHS, ...CODEOWNERS_PATHS, OUTCOMES_TABLE]);
  let roster: Roster | undefined;
  return {
    config: checked(() => parseConfig(files)),
    // Parsed on first use: the gate alone never needs it.
    get roster(): Roster {
      roster ??= loadRoster(builtinFiles(), files);
      return roster;
    },
    files,
  };
}
