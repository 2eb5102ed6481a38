import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";

const SCRIPT = fileURLToPath(new URL("../../scripts/check-layers.mjs", import.meta.url));

function check(files: Record<string, string>) {
  const { root, write } = scratch();
  write(files);
  return spawnSync(process.execPath, [SCRIPT, root], { encoding: "utf8" });
}

test.each([
  ["a later layer", "git/a.ts", 'import { b } from "../github/b.ts";', "github comes after git"],
  ["a type from a later layer", "plan/a/a.ts", 'import type {\n  B,\n} from "../../gate/b.ts";', "gate comes after"],
  ["a re-export of a later layer", "text/a.ts", 'export * from "../plan/b.ts";', "plan comes after text"],
  ["a lazy import of a later layer", "app/a.ts", 'await import("../cli/b.ts");', "cli comes after app"],
  ["GitHub in the run engine", "run/a.ts", 'import type { B } from "../github/b.ts";', "nothing of github"],
  ["the CLI in the library", "index.ts", 'import "./cli/b.ts";', "cli comes after index.ts"],
  ["the App in the library", "index.ts", 'import "./app/b.ts";', "nothing of app"],
  ["an I/O module in pure code", "gate/a.ts", 'import { rm } from "node:fs/promises";', "not in PURE_PACKAGES"],
  ["an I/O package in pure code", "config/a.ts", 'import * as git from "simple-git";', "not in PURE_PACKAGES"],
  ["impure code in pure code", "run/rules/a.ts", 'import { b, type B } from "../b.ts";', "only `import type`"],
  ["process in pure code", "plan/a.ts", "export const home = process.env.HOME;", "uses `process`"],
  ["fetch in pure code", "label-flow/rules/a.ts", "export const get = (url) => fetch(url);", "uses `fetch`"],
  ["a global by way of globalThis", "text/a.ts", "export const get = globalThis.fetch;", "uses `globalThis`"],
  ["a folder that is not listed", "util/a.ts", "", "Add util to LAYERS"],
  ["a file that is not listed", "util.ts", "", "Add util.ts to LAYERS"],
])("the layer check catches %s", (_name, file, source, message) => {
  expect(check({ [file]: source })).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});

test("the layer check allows earlier layers, types from impure code, and I/O outside pure code", () => {
  const files = {
    "label-flow/rules/a.ts": 'import type { B } from "../../github/b.ts";\nimport { c } from "../../gate/c.ts";',
    "gate/a.ts": 'import * as z from "zod";\n// No process.\nexport const call = (fetch) => fetch("process");',
    "run/a.ts": 'import { rm } from "node:fs";\nimport { b } from "../git/b.ts";\nprocess.exit();',
  };
  expect(check(files)).toMatchObject({ status: 0, stderr: "" });
});
