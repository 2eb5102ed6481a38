// Mutation testing: makes one small change at a time to the gate's rules, and lists those that no test in test/gate/ fails on.
// Usage: npm run mutate [-- FILE...]
//
// Stryker makes the mutants. It is large, so it is fetched here rather than by every install. Its runner starts Vitest
// anew for each one, which takes several times as long as the tests do, so they run in this process instead.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { runInNewContext, runInThisContext } from "node:vm";
import { build } from "esbuild";
import { expect } from "vitest";

const INSTRUMENTER = "@stryker-mutator/instrumenter";
const VERSION = "9.5.1";
/** A test that runs a mutant this often, or takes this long, is taken to be in an endless loop. */
const LIMITS = { hits: 1_000_000, timeout: 10_000 };

const root = fileURLToPath(new URL("..", import.meta.url));
const inFolder = (folder, options) => readdirSync(join(root, folder), options).map((name) => join(root, folder, name));
// render.ts only formats a verdict, and its tests are not in test/gate/.
const isRule = (file) => file.endsWith(".ts") && file !== join(root, "src/gate/render.ts");
const rules = [
  ...inFolder("src/gate", { recursive: true }).filter(isRule),
  join(root, "src/config/required-approvals.ts"),
];
const sources = process.argv.length > 2 ? process.argv.slice(2).map((file) => resolve(file)) : rules;

async function instrument() {
  const prefix = mkdtempSync(join(tmpdir(), "swarmgate-mutate-"));
  try {
    execFileSync("npm", ["install", "--ignore-scripts", "--prefix", prefix, `${INSTRUMENTER}@${VERSION}`]);
    const { Instrumenter } = await import(
      pathToFileURL(join(prefix, "node_modules", INSTRUMENTER, "dist/src/index.js"))
    );
    const quiet = { debug() {}, info() {}, warn: console.warn, isDebugEnabled: () => false };
    const files = sources.map((name) => ({ name, content: readFileSync(name, "utf8"), mutate: true }));
    return await new Instrumenter(quiet).instrument(files, { plugins: null, excludedMutations: [], ignorers: [] });
  } finally {
    rmSync(prefix, { recursive: true, force: true });
  }
}

const { files, mutants } = await instrument();
// The random histories, in a folder of their own, are too slow to take part.
const imports = inFolder("test/gate").filter((file) => file.endsWith(".test.ts"));
const swapIn = ({ path }) => {
  const contents = files.find(({ name }) => name === path)?.content;
  return contents && { contents, loader: "ts" };
};
const bundle = await build({
  stdin: { contents: imports.map((file) => `import ${JSON.stringify(file)};`).join("\n"), resolveDir: root },
  plugins: [{ name: "mutants", setup: (hooks) => hooks.onLoad({ filter: /\.ts$/ }, swapIn) }],
  bundle: true,
  platform: "node",
  packages: "external",
  write: false,
});
const load = runInThisContext(`(require) => {${bundle.outputFiles[0].text}}`);
const require = createRequire(import.meta.url);
const stryker = { hitLimit: LIMITS.hits };
globalThis.__stryker__ = stryker;

/** Loads the gate afresh, as a mutant may be in a constant, and runs the chosen tests. Throws at the first failure. */
function runTests(activeMutant, isChosen) {
  const tests = [];
  const withEach = (declare) =>
    Object.assign(declare, {
      each: (rows) => (name, body) =>
        rows.map((row) => declare(name, () => (rows.every(Array.isArray) ? body(...row) : body(row)))),
    });
  const vitest = { expect, describe: withEach((_, body) => body()), it: withEach((_, body) => tests.push(body)) };
  Object.assign(stryker, { activeMutant, currentTestId: undefined, hitCount: 0 });
  load((name) => (name === "vitest" ? vitest : require(name)));
  for (const [index, test] of tests.entries()) {
    Object.assign(stryker, { currentTestId: String(index), hitCount: 0 });
    if (isChosen(index) && test() instanceof Promise) throw new Error("The gate's tests must be synchronous.");
  }
}

runTests(undefined, () => true);
const coverage = structuredClone(stryker.mutantCoverage);
let killed = 0;
for (const { id, fileName, location, replacement } of mutants) {
  const run = () => runTests(id, (index) => coverage.static[id] || coverage.perTest[index]?.[id]);
  try {
    runInNewContext("run()", { run }, { timeout: LIMITS.timeout });
  } catch {
    killed++;
    continue;
  }
  const { start, end } = location;
  const line = readFileSync(fileName, "utf8").split("\n")[start.line];
  const original = line.slice(start.column, end.line === start.line ? end.column : undefined);
  console.log(`${relative(root, fileName)}:${start.line + 1}  ${original}  =>  ${replacement.replace(/\s+/g, " ")}`);
}
// Were the tests to keep state from one run to the next, every later mutant would seem to be killed.
runTests(undefined, () => true);
console.log(`${killed} of ${mutants.length} mutants were killed.`);
