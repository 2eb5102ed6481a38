import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";

/** With no credentials, and an empty home folder. */
function demo(programs: Record<string, string> = {}) {
  const { root } = scratch();
  for (const [name, text] of Object.entries(programs)) writeFileSync(join(root, name), text, { mode: 0o755 });
  return execa(process.execPath, ["--import=tsx", "scripts/demo.ts"], {
    cwd: fileURLToPath(new URL("../..", import.meta.url)),
    env: { PATH: [root, dirname(process.execPath), process.env.PATH].join(delimiter), HOME: root },
    extendEnv: false,
    reject: false,
    all: true,
  });
}

test("the demo says what is not real, and goes from a label to green", async () => {
  const { exitCode, all } = await demo();
  expect(exitCode, all).toBe(0);
  expect(all).toMatch(
    /stand-in.*follow a script.*Swarm run: team.*awaits approval.*Closes #1.*tests red.*pending.*alice.*integrator: success/s,
  );
}, 180_000);

test("the demo fails if a step does, as when the project's tests cannot run", async () => {
  const { exitCode, all } = await demo({ node: "#!/bin/sh\nexit 1\n" });
  expect([exitCode, all]).toEqual([1, expect.stringContaining("The demo failed")]);
  expect(all).not.toContain("integrator: success");
}, 180_000);
