import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withNotices } from "../../scripts/build-action.mjs";
import { built } from "../support/build.ts";
import { scratch } from "../support/scratch.ts";

test("the Action's bundle stays under 1.59 MB, with its libraries' notices and without an unused HTTP client", () => {
  const bundle = readFileSync(built("action"), "utf8");
  expect(Buffer.byteLength(bundle)).toBeLessThan(1_590_000);
  for (const file of ["yaml/LICENSE", "zod/LICENSE", "@actions/core/LICENSE.md", "stopword/dist/3rd-party.txt"]) {
    const notice = readFileSync(new URL(`../../node_modules/${file}`, import.meta.url), "utf8");
    expect(bundle.includes(notice.replace(/\r\n?/g, "\n").trim().replaceAll("*/", "* /")), file).toBe(true);
  }
  expect(bundle.includes("undici@")).toBe(false);
});

function noticesFor(packages) {
  const { root, write } = scratch();
  const inputs = {};
  for (const [name, { notice, bytesInOutput = 1, ...manifest }] of Object.entries(packages)) {
    write({ [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", ...manifest }) });
    if (notice) write({ [`node_modules/${name}/LICENCE.txt`]: notice });
    inputs[`node_modules/${name}/index.js`] = { bytesInOutput };
  }
  return withNotices("return 1;\n", { outputs: { "action.js": { inputs } } }, root);
}

test("a shared notice appears once and stays a comment, and a package with no code in the bundle has none", () => {
  const notice = "Terms */ more terms";
  const code = noticesFor({ "@a/b": { notice }, c: { notice }, unused: { notice: "Other", bytesInOutput: 0 } });
  expect(code).toContain("--- @a/b@1.0.0, c@1.0.0\n\nTerms");
  expect(code).not.toContain("unused");
  expect(new Function(code)()).toBe(1);
});

test("a package with no notice is credited from its manifest, and one with no licence stops the build", () => {
  expect(noticesFor({ a: { license: "MIT", author: "Alice" } })).toContain("Licence: MIT. Author: Alice.");
  expect(() => noticesFor({ a: {} })).toThrow("a states no licence");
});
