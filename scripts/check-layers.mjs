// The rules on what may import what in src/, and their check: `node scripts/check-layers.mjs [FOLDER]`.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { transformSync } from "esbuild";

/** Everything directly in src/. Each imports only from itself and from those before it. */
const LAYERS = [
  "primitives.ts",
  "text",
  "change",
  "config",
  "plan",
  "gate",
  "builtin.ts",
  "git",
  "github",
  "run",
  "project",
  "label-flow",
  "pull-flow",
  "audit",
  "setup",
  "event-target.ts",
  "handle-event.ts",
  "app",
  "action",
  "library.d.ts",
  "index.ts",
  "cli",
];

/** Earlier layers that a layer may still not import. */
const KEPT_APART = { run: ["github"], action: ["app"], "index.ts": ["app", "action"] };

/** Code that only decides. It imports only types from other code, and touches neither `process` nor `fetch`. */
const PURE = ["primitives.ts", "text", "change", "config", "plan", "gate", "label-flow/rules", "run/rules"];

/** The packages and Node modules that pure code may import, because they do no I/O. */
const PURE_PACKAGES = [
  "node:crypto",
  "node:path",
  "diff",
  "fastest-levenshtein",
  "ignore",
  "linguist-languages",
  "mdast-util-from-markdown",
  "node-diff3",
  "picomatch",
  "shlex",
  "stemmer",
  "stopword",
  "yaml",
  "zod",
];

const IMPORT = /^(?:import|export) (type )?(?:[\w\s{},*$]+ from )?"(.+?)"|\bimport\(\s*"(.+?)"/gm;

const layerOf = (path) => path.split("/")[0];
const isWithin = (path, parents) => parents.some((parent) => `${path}/`.startsWith(`${parent}/`));

/** Says what is wrong with one import, or returns undefined. */
function importProblem(file, specifier, onlyTypes) {
  const mustBePure = isWithin(file, PURE) && !onlyTypes;
  if (!specifier.startsWith(".")) {
    return mustBePure && !isWithin(specifier, PURE_PACKAGES) ? "it is not in PURE_PACKAGES" : undefined;
  }
  const target = posix.join(posix.dirname(file), specifier);
  const [from, to] = [layerOf(file), layerOf(target)];
  if (LAYERS.indexOf(to) > LAYERS.indexOf(from)) return `${to} comes after ${from} in LAYERS`;
  if (KEPT_APART[from]?.includes(to)) return `${from} must know nothing of ${to}`;
  if (mustBePure && !isWithin(target, PURE)) return "pure code may only `import type` from it";
}

/** esbuild replaces only real uses of a global, so a comment, a string or a local of that name does not count. */
function ioGlobals(source) {
  const names = ["process", "fetch", "globalThis"];
  const define = Object.fromEntries(names.map((name) => [name, `__global_${name}`]));
  const { code } = transformSync(source, { loader: "ts", define });
  return names.filter((name) => code.includes(define[name]));
}

function fileProblems(file, source) {
  const imports = [...source.matchAll(IMPORT)].flatMap(([, onlyTypes, fixed, dynamic]) => {
    const problem = importProblem(file, fixed ?? dynamic, onlyTypes);
    return problem ? [`${file} imports ${fixed ?? dynamic}, but ${problem}.`] : [];
  });
  const globals = isWithin(file, PURE) && !file.endsWith(".d.ts") ? ioGlobals(source) : [];
  return [...imports, ...globals.map((name) => `${file} is pure, but uses \`${name}\`.`)];
}

const root = process.argv[2] ?? "src";
const files = readdirSync(root, { recursive: true })
  .filter((path) => /\.[cm]?[jt]s$/.test(path))
  .map((path) => path.replaceAll(sep, "/"));
const problems = files.flatMap((file) =>
  LAYERS.includes(layerOf(file))
    ? fileProblems(file, readFileSync(join(root, file), "utf8"))
    : [`${file} is in no layer. Add ${layerOf(file)} to LAYERS.`],
);
if (problems.length > 0) {
  console.error(`${problems.join("\n")}\n\nThe rules are at the top of scripts/check-layers.mjs.`);
  process.exitCode = 1;
}
