import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepository } from "../support/scratch.ts";

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const LICENCE = read("LICENSE");

test("the licence is MIT, held by the authors, and package.json says the same", () => {
  expect(LICENCE).toMatch(/^MIT License\n\nCopyright \(c\) \d{4} The Swarmgate authors\n/);
  expect(JSON.parse(read("package.json"))).toMatchObject({ license: "MIT", author: "The Swarmgate authors" });
});

test("the Action that init copies has the licence beside it and at its start, and its packages' notices", () => {
  const { root, swarmgate } = scratchRepository();
  expect(swarmgate(["init"]).status).toBe(0);
  const copied = (path: string) => readFileSync(join(root, ".github/swarm/action", path), "utf8");
  expect(copied("node_modules/swarmgate/LICENSE")).toBe(LICENCE);
  const bundle = copied(/main: (.+)/.exec(copied("action.yml"))[1]);
  expect(bundle.slice(0, bundle.indexOf("*/"))).toContain(`/*! Swarmgate\n\n${LICENCE}`);
  expect(bundle.slice(bundle.lastIndexOf("/*! Third-party notices"))).toContain(
    read("node_modules/zod/LICENSE").trim(),
  );
});
