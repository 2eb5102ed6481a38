// Breaks each rule in src/gate/ in turn, and lists the breaks that no test in test/gate/ notices.
// Usage: npm run mutate [-- FILE...]
//
// It works on a copy in a temporary folder. Stryker is large, so it is fetched here rather than by every install.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const STRYKER = "9.5.1";
const root = fileURLToPath(new URL("..", import.meta.url));
const files = process.argv.slice(2);
const copy = mkdtempSync(join(tmpdir(), "swarmgate-mutate-"));
const write = (name, text) => writeFileSync(join(copy, name), text);

try {
  for (const path of ["src", "test/gate", "package.json"])
    cpSync(join(root, path), join(copy, path), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"), "junction");

  // One entry file loads the gate once a mutant, not once a test file. The random histories are too slow to take part.
  const tests = readdirSync(join(copy, "test/gate")).filter((name) => name.endsWith(".test.ts"));
  write("all.test.ts", tests.map((name) => `import "./test/gate/${name}";\n`).join(""));
  write("vitest.config.mjs", 'export default { test: { include: ["all.test.ts"] } };\n');
  write(
    "stryker.config.json",
    JSON.stringify({
      testRunner: "vitest",
      vitest: { related: false },
      mutate: files.length > 0 ? files : ["src/gate/**/*.ts"],
      inPlace: true,
      concurrency: 1,
      reporters: ["clear-text", "progress-append-only"],
      clearTextReporter: { logTests: false, reportTests: false },
    }),
  );

  const vitest = JSON.parse(readFileSync(join(root, "node_modules/vitest/package.json"), "utf8")).version;
  const packages = [
    `@stryker-mutator/core@${STRYKER}`,
    `@stryker-mutator/vitest-runner@${STRYKER}`,
    `vitest@${vitest}`,
  ];
  const fetching = ["--yes", "--ignore-scripts", ...packages.map((name) => `--package=${name}`)];
  process.exitCode = spawnSync("npx", [...fetching, "stryker", "run"], { cwd: copy, stdio: "inherit" }).status ?? 1;
} finally {
  rmSync(copy, { recursive: true, force: true });
}
