import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type Document, parseDocument } from "yaml";
import { builtinFiles } from "../builtin.ts";
import { InputError } from "../text/input-error.ts";
import { ACTION_FOLDER, BUNDLE, PACKAGE_FOLDER } from "./install-mode.ts";

const ROOT = dirname(createRequire(import.meta.url).resolve("swarmgate/package.json"));

/** The text of a file of this package, such as `workflows/swarm-run.yml`. */
export type Shipped = (path: string) => string;

export const shipped: Shipped = (path) => readFileSync(join(ROOT, path), "utf8");

/** The files of the Action that `init` copies into a repository, by path from that repository's root. */
export function actionCopy(yamlText: (manifest: Document) => string): Map<string, string> {
  if (!existsSync(join(ROOT, "dist/action.js"))) {
    throw new InputError(`The Action is not built. Run \`npm run build\` in ${ROOT}, or name one with --uses.`);
  }
  const manifest = parseDocument(shipped("action.yml"));
  manifest.setIn(["runs", "main"], `${PACKAGE_FOLDER}/${BUNDLE}`);
  const packaged = [[BUNDLE, "dist/action.js"], ...["LICENSE", ...builtinFiles().keys()].map((path) => [path, path])];
  const files: [string, string][] = [
    [".gitattributes", "# Copied by `swarmgate init`. Upgrade it with --force.\n* linguist-generated -text\n"],
    [".gitignore", "# The Action needs every file here, whatever the repository ignores.\n!*\n"],
    ["action.yml", yamlText(manifest)],
    ...packaged.map(([to, from = ""]): [string, string] => [`${PACKAGE_FOLDER}/${to}`, shipped(from)]),
  ];
  return new Map(files.map(([path, text]) => [`${ACTION_FOLDER}/${path}`, text]));
}
