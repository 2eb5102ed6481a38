import { configOrDefaults } from "../../config/config.ts";
import type { Repository } from "../../git/repository.ts";
import { OUTCOMES_BRANCH } from "../../github/outcomes-branch.ts";
import type { Memory, Outcome } from "../../plan/routing/memory.ts";
import { OUTCOMES_TABLE, parseOutcomeTable } from "../../plan/routing/outcome-table.ts";
import type { Project } from "../project.ts";
import { LEDGER_PATH, outcomesOf } from "./ledger.ts";

/** The project's own table of outcomes with the recorded ones, which are not even read if memory is off. */
export async function memoryWith(project: Project, recorded: () => Promise<readonly Outcome[]>): Promise<Memory> {
  const isOn = configOrDefaults(project.config).memory;
  const outcomes = isOn ? [...parseOutcomeTable(project.files.get(OUTCOMES_TABLE)), ...(await recorded())] : [];
  return { outcomes, now: new Date() };
}

/** As of the last `git fetch`. */
export function localMemory(project: Project, repository: Repository | undefined): Promise<Memory> {
  return memoryWith(project, async () => {
    // Imported here, so that the gate's Action does not load a git client as it starts.
    const { treeFiles } = await import("../../git/tree-files.ts");
    const files = repository && (await treeFiles(repository, `refs/remotes/origin/${OUTCOMES_BRANCH}`)([LEDGER_PATH]));
    return outcomesOf(files?.get(LEDGER_PATH));
  });
}
