import { configOrDefaults } from "../../config/config.ts";
import type { Repository } from "../../git/repository.ts";
import { treeFiles } from "../../git/tree-files.ts";
import { OUTCOMES_BRANCH } from "../../github/outcomes-branch.ts";
import { findPersona } from "../../plan/roster/find-persona.ts";
import type { Memory, Outcome } from "../../plan/routing/memory.ts";
import { OUTCOMES_TABLE, parseOutcomeTable } from "../../plan/routing/outcome-table.ts";
import { describeProblem } from "../../text/input-error.ts";
import type { Project } from "../project.ts";
import { OUTCOMES_FILE, parseOutcomes } from "./outcomes-file.ts";

/** The outcomes in the project's OUTCOMES.md, plus the recorded ones. With `memory: false`, neither is read. */
export async function loadMemory(project: Project, recorded: () => Promise<readonly Outcome[]>): Promise<Memory> {
  const now = new Date();
  if (!configOrDefaults(project.config).memory) return { outcomes: [], now };
  const idOf = (name: string): string => findPersona(project.roster.personas, name)?.id ?? name;
  const { outcomes, problems } = parseOutcomeTable(project.files.get(OUTCOMES_TABLE), idOf);
  const [first, ...others] = problems.map(describeProblem);
  const more = others.length > 0 ? ` Rows that cannot be read: ${problems.length}.` : "";
  return { outcomes: [...outcomes, ...(await recorded())], now, outcomesNote: first && first + more };
}

/** For the CLI. It reads the recorded outcomes as of the last `git fetch`. */
export function localMemory(project: Project, repository: Repository | undefined): Promise<Memory> {
  return loadMemory(project, async () => {
    const files =
      repository && (await treeFiles(repository, `refs/remotes/origin/${OUTCOMES_BRANCH}`)([OUTCOMES_FILE]));
    return parseOutcomes(files?.get(OUTCOMES_FILE));
  });
}
