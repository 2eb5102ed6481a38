import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Files } from "./text/files.ts";

// This file and the bundles in dist/ both lie one level below the package's root.
const FOLDERS = { agents: new URL("../agents", import.meta.url), recipes: new URL("../recipes", import.meta.url) };

let files: Files | undefined;

/** The personas, checklists and recipes that ship with Swarmgate, by paths such as `agents/planner/AGENT.md`. */
export function builtinFiles(): Files {
  files ??= new Map(Object.entries(FOLDERS).flatMap(([name, url]) => readFolder(name, fileURLToPath(url))));
  return files;
}

function readFolder(name: string, folder: string): [string, string][] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => /\.(md|ya?ml)$/.test(path))
    .sort()
    .map((path) => [`${name}/${path.replaceAll(sep, "/")}`, readFileSync(join(folder, path), "utf8")]);
}
