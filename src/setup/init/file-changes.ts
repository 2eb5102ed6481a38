import { isDeepStrictEqual } from "node:util";
import { parseDocument } from "yaml";
import { CONFIG_PATHS, configOrDefaults, parseConfig } from "../../config/config.ts";
import type { RunnerName } from "../../config/schema.ts";
import { runnerNameFor } from "../../run/agents/runners/profile-settings.ts";
import { catchInputError, InputError } from "../../text/input-error.ts";
import {
  ACTION_FOLDER,
  COPIED_ACTION,
  type InstallMode,
  PLACEHOLDER,
  workflowPath,
  workflowsOf,
} from "../install-mode.ts";
import { installModeOf, workflowOf } from "../installed.ts";
import type { Shipped } from "../shipped.ts";
import { workflowFor } from "../workflows.ts";
import type { CheckoutFacts } from "./checkout.ts";
import { configText } from "./config-text.ts";
import { addToolchain, keepCustomSteps } from "./custom-steps.ts";
import { styledFile } from "./yaml-style.ts";

/** `kept` means that it differs from what init would write, and was left as it is. */
export type FileStatus = "created" | "unchanged" | "kept" | "replaced";

export interface FileChange {
  readonly path: string;
  readonly status: FileStatus;
  /** A null text deletes the file. */
  readonly writes: readonly (readonly [path: string, text: string | null])[];
}

type Texts = ReadonlyMap<string, string>;

function fileChange(
  path: string,
  found: "none" | "same" | "other",
  force: boolean,
  writes: FileChange["writes"],
): FileChange {
  if (found === "none") return { path, status: "created", writes };
  if (found === "same") return { path, status: "unchanged", writes: [] };
  return force ? { path, status: "replaced", writes } : { path, status: "kept", writes: [] };
}

/** Compares the parsed YAML, so that a file that was only reformatted or commented counts as unchanged. */
function yamlChange(path: string, text: string, existing: Texts, force: boolean): FileChange {
  const before = existing.get(path);
  const parsed = (source: string): unknown => {
    const document = parseDocument(source, { logLevel: "error" });
    try {
      return document.errors.length > 0 ? source : document.toJS();
    } catch {
      // `toJS` throws for an alias that has no anchor.
      return source;
    }
  };
  const same = before !== undefined && isDeepStrictEqual(parsed(before), parsed(text));
  return fileChange(path, before === undefined ? "none" : same ? "same" : "other", force, [[path, text]]);
}

/** The copied Action is replaced as a whole, so that one version's bundle never runs with another version's recipes. */
export function actionChange(copy: Texts, existing: Texts, force: boolean): FileChange {
  const present = [...existing.keys()].filter((path) => path.startsWith(`${ACTION_FOLDER}/`));
  const writes: FileChange["writes"] = [
    ...present
      .filter((path) => !copy.has(path) && /(\.(md|ya?ml|mjs)|\/LICENSE)$/.test(path))
      .map((path) => [path, null] as const),
    ...[...copy].filter(([path, text]) => existing.get(path) !== text),
  ];
  return fileChange(
    ACTION_FOLDER,
    present.length === 0 ? "none" : writes.length === 0 ? "same" : "other",
    force,
    writes,
  );
}

const USES = /^[\w-]+\/[\w.-]+(\/[\w.-]+)*@\w[\w./+-]*$/;

/** An option that is left out keeps the value that the installed workflows show, so an upgrade need not repeat it. */
export function chooseInstallMode(options: Partial<InstallMode>, { installed }: CheckoutFacts): InstallMode {
  if (options.uses !== undefined && !USES.test(options.uses)) {
    throw new InputError(`--uses is ${JSON.stringify(options.uses)}. Write it as OWNER/REPO@REF.`);
  }
  const found = installModeOf(installed);
  const named = found.uses !== PLACEHOLDER && USES.test(found.uses ?? "") ? found.uses : undefined;
  const check = options.check ?? found.check ?? "token";
  const agents = options.agents ?? found.agents ?? true;
  return {
    check,
    agents,
    // A server without agents is the one mode that needs no workflow, so it gets none unasked.
    verify: options.verify ?? found.verify ?? (check !== "server" || agents),
    uses: options.uses ?? named ?? COPIED_ACTION,
  };
}

/** Creates the config if there is none. An existing one belongs to the user, and even `--force` leaves it alone. */
export function configChange(checkout: CheckoutFacts, chosen: RunnerName | undefined): FileChange {
  const { existing } = checkout;
  const path = CONFIG_PATHS.find((it) => existing.has(it)) ?? `${CONFIG_PATHS[0]}`;
  const configured = runnerNameFor("default", configOrDefaults(catchInputError(() => parseConfig(existing))).run);
  if (existing.has(path) && chosen !== undefined && chosen !== configured) {
    throw new InputError(`init never edits ${path}. Set \`run.runner: ${chosen}\` there, and run init again.`);
  }
  return yamlChange(path, configText(checkout, chosen ?? configured), existing, false);
}

export function workflowChanges(
  mode: InstallMode,
  checkout: CheckoutFacts,
  shipped: Shipped,
  force: boolean,
): FileChange[] {
  const { existing, installed, setup, style } = checkout;
  const installedBranchFilter = workflowOf(installed, "gate")?.on.push?.branches?.[0]?.replaceAll("\\", "");
  return workflowsOf(mode).map((kind) => {
    const path = workflowPath(kind);
    const workflow = workflowFor(kind, mode, shipped, checkout.defaultBranch ?? installedBranchFilter);
    if (kind === "run" || kind === "verify") {
      const broken = installed.broken.find((it) => it.kind === kind);
      if (broken) {
        throw new InputError([...broken.problems, { message: "Fix it, so that your own steps can be carried over." }]);
      }
      const earlier = existing.get(path);
      if (earlier === undefined) addToolchain(workflow, setup);
      else keepCustomSteps(workflow, earlier, path);
    }
    return yamlChange(path, styledFile(workflow, style), existing, force);
  });
}
