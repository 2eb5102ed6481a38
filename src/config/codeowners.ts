import ignore from "ignore";
import type { Files } from "../text/files.ts";
import { CODEOWNERS_PATHS } from "./config.ts";

/** Changed paths that have the same owners: logins, `org/team` names or email addresses. */
export interface Ownership {
  readonly owners: readonly string[];
  readonly paths: readonly string[];
}

/** Groups paths by their code owners, leaving out unowned ones. Null if there is no readable CODEOWNERS file. */
export function ownershipOf(files: Files, paths: readonly string[]): Ownership[] | null {
  const text = CODEOWNERS_PATHS.map((path) => files.get(path)).find((content) => content !== undefined);
  if (typeof text !== "string") return null;
  const rules = text.split("\n").flatMap(parseRule);
  const groups = new Map<string, { owners: readonly string[]; paths: string[] }>();
  for (const path of paths) {
    const owners = rules.findLast((rule) => rule.matches(path))?.owners ?? [];
    if (owners.length === 0) continue;
    const group = groups.get(owners.join(" ")) ?? { owners, paths: [] };
    group.paths.push(path);
    groups.set(owners.join(" "), group);
  }
  return [...groups.values()];
}

function parseRule(line: string): { matches: (path: string) => boolean; owners: string[] }[] {
  const words = line.trim().split(/(?<![\\\s])\s+/);
  const comment = words.findIndex((word) => word.startsWith("#"));
  const [pattern, ...owners] = comment < 0 ? words : words.slice(0, comment);
  if (!pattern || pattern.startsWith("!")) return [];
  // Two differences from .gitignore: brackets are plain characters, and `docs/*` does not reach into subfolders.
  const rule = ignore({ ignorecase: false, allowRelativePaths: true }).add(pattern.replace(/(?<!\\)[[\]]/g, "\\$&"));
  const shallow = pattern.endsWith("/*") && !pattern.includes("**");
  const depth = pattern.split("/").filter(Boolean).length;
  return [
    {
      matches: (path) => rule.ignores(path) && (!shallow || path.split("/").length === depth),
      owners: owners.map((owner) => owner.replace(/^@/, "")),
    },
  ];
}
