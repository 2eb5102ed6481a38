import { CONFIG_PATHS } from "../../config/config.ts";
import { InputError } from "../../text/input-error.ts";
import { COPIED_ACTION, type InstallMode, PLACEHOLDER, workflowPath, workflowsOf } from "../install-mode.ts";
import { installModeOf, workflowOf } from "../installed.ts";
import type { Shipped } from "../shipped.ts";
import { workflowFor, workflowText } from "../workflows.ts";
import { type FileChange, yamlChange } from "./changes.ts";
import { configText } from "./config-text.ts";
import { addToolchain, keepOwnSteps } from "./own-steps.ts";
import type { Survey } from "./survey.ts";

const USES = /^[\w-]+\/[\w.-]+(\/[\w.-]+)*@\w[\w./+-]*$/;

/** An option that is left out stays as the installed workflows have it, so an upgrade needs none repeated. */
export function chooseForm(asked: Partial<InstallMode>, { installed }: Survey): InstallMode {
  if (asked.uses !== undefined && !USES.test(asked.uses)) {
    throw new InputError(`--uses is ${JSON.stringify(asked.uses)}. Write it as OWNER/REPO@REF.`);
  }
  const found = installModeOf(installed);
  const named = found.uses !== PLACEHOLDER && USES.test(found.uses ?? "") ? found.uses : undefined;
  return {
    check: asked.check ?? found.check ?? "token",
    agents: asked.agents ?? found.agents ?? true,
    uses: asked.uses ?? named ?? COPIED_ACTION,
  };
}

/** The config is the user's from its first day, and even `--force` leaves it. */
export function configChange({ existing, bots, commands }: Survey): FileChange {
  const path = CONFIG_PATHS.find((it) => existing.has(it)) ?? `${CONFIG_PATHS[0]}`;
  return yamlChange(path, configText(bots, commands), existing, false);
}

export function workflowChanges(form: InstallMode, survey: Survey, shipped: Shipped, force: boolean): FileChange[] {
  const { existing, installed, toolchain } = survey;
  const earlierFilter = workflowOf(installed, "gate")?.on.push?.branches?.[0]?.replaceAll("\\", "");
  return workflowsOf(form).map((kind) => {
    const path = workflowPath(kind);
    const workflow = workflowFor(kind, form, shipped, survey.defaultBranch ?? earlierFilter);
    if (kind === "run") {
      const broken = installed.broken.find((it) => it.kind === kind);
      if (broken) {
        throw new InputError([...broken.problems, { message: "Mend it, so that your own steps can be carried over." }]);
      }
      const earlier = existing.get(path);
      if (earlier === undefined) addToolchain(workflow, toolchain);
      else keepOwnSteps(workflow, earlier);
    }
    return yamlChange(path, workflowText(workflow), existing, force);
  });
}
