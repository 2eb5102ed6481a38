import { configOrDefaults } from "../../config/config.ts";
import type { Repository } from "../../git/repository.ts";
import { treeFiles } from "../../git/tree-files.ts";
import { OUTCOMES_BRANCH } from "../../github/outcomes-branch.ts";
import type { Memory, Outcome } from "../../plan/routing/memory.ts";
import { OUTCOMES_TABLE, parseOutcomeTable } from "../../plan/routing/outcome-table.ts";
import type { Project } from "../project.ts";
import { OUTCOMES_FILE, parseOutcomes } from "./outcomes-file.ts";

/** The outcomes in the project's OUTCOMES.md, plus the recorded ones. With `memory: false`, neither is read. */
export async function loadMemory(project: Project, recorded: () => Promise<readonly Outcome[]>): Promise<Memory> {
  const isOn = configOrDefaults(project.config).memory;
  const outcomes = isOn ? [...parseOutcomeTable(project.files.get(OUTCOMES_TABLE)), ...(await recorded())] : [];
  return { outcomes, now: new Date() };
}

/** For the CLI. It reads the recorded outcomes as of the last `git fetch`. */
export function localMemory(project: Project, repository: Repository | undefined): Promise<Memory> {
  return loadMemory(project, async () => {
    const files =
      repository && (await treeFiles(repository, `refs/remotes/origin/${OUTCOMES_BRANCH}`)([OUTCOMES_FILE]));
    return parseOutcomes(files?.get(OUTCOMES_FILE));
  });
}
