import { posix } from "node:path";
import { type ChangedFile, pathsOf } from "../../change/change.ts";
import { CONFIG_PATHS } from "../../config/config.ts";
import type { Config } from "../../config/schema.ts";
import { mayBeLegionPrompt } from "../roster/paths.ts";

const OWN_PATHS = [...CONFIG_PATHS, ".github/swarm", ".github/agents", ".claude/agents"];
const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/;
const MENTION = /swarmgate|swarm\/integrator/i;

/** The changed files that steer Swarmgate itself: its config, recipes, personas and workflows. */
export function ownFiles(files: readonly ChangedFile[], config: Config): ChangedFile[] {
  const roots = [...OWN_PATHS, ...config.personas.map(rosterRoot)];
  return files.filter((file) =>
    pathsOf(file)
      .map((path) => path.toLowerCase())
      .some(
        (path) =>
          // A link in place of a parent folder would swap everything below it.
          roots.some((root) => `${path}/`.startsWith(`${root}/`) || root.startsWith(`${path}/`)) ||
          config.personas.some((entry) => mayBeLegionPrompt(entry, path)) ||
          (WORKFLOW.test(path) && (path.startsWith(".github/workflows/swarm") || mayRunSwarmgate(file))),
      ),
  );
}

/** A catalog's prompts lie in its folder, so the whole folder counts, unless that is the whole repository. */
function rosterRoot(entry: string): string {
  const path = posix.join("/", entry.replaceAll("\\", "/"), ".").slice(1).toLowerCase();
  return /\/[^/]+\.(?:json|md)$/.test(path) ? posix.dirname(path) : path;
}

function mayRunSwarmgate({ hunks }: ChangedFile): boolean {
  return (
    hunks?.some(({ section, lines }) => MENTION.test(section) || lines.some(({ text }) => MENTION.test(text))) ?? true
  );
}
