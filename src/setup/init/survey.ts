import { CONFIG_PATHS } from "../../config/config.ts";
import { type Commands, detectCommands, TOOLCHAIN_PATHS } from "../../config/detect-commands.ts";
import type { Repository } from "../../git/repository.ts";
import { workingTree } from "../../project/working-tree.ts";
import { ACTION_FOLDER, WORKFLOW_KINDS, workflowPath } from "../install-mode.ts";
import { type Installed, installedIn } from "../installed.ts";
import { BOT_PATHS, type Bot, botsIn } from "./bots.ts";
import { clonedDefaultBranch, readExisting, recentAuthorEmails } from "./checkout.ts";
import { TOOLCHAIN_STEP_PATHS, toolchainSteps } from "./toolchain.ts";

/** What a checkout shows before init changes it. */
export interface Survey {
  readonly commands: Commands;
  readonly toolchain: string;
  readonly bots: readonly Bot[];
  readonly installed: Installed;
  /** What stands where init writes. */
  readonly existing: ReadonlyMap<string, string>;
  readonly defaultBranch: string | undefined;
}

export async function surveyOf(repository: Repository): Promise<Survey> {
  const targets = [...CONFIG_PATHS, ...WORKFLOW_KINDS.map(workflowPath), ACTION_FOLDER];
  const [files, existing, emails, defaultBranch] = await Promise.all([
    workingTree(repository.root)([...TOOLCHAIN_PATHS, ...TOOLCHAIN_STEP_PATHS, ...BOT_PATHS]),
    readExisting(repository, targets),
    recentAuthorEmails(repository),
    clonedDefaultBranch(repository),
  ]);
  return {
    commands: detectCommands(files),
    toolchain: toolchainSteps(files),
    bots: botsIn(files, emails),
    installed: installedIn(files),
    existing,
    defaultBranch,
  };
}
