// Builds dist/cli.js and dist/action.js, or only those named: `node scripts/build.mjs cli`.
import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DIST = join(ROOT, "dist");

const named = process.argv.slice(2);

const TARGETS = {
  // Each command is a chunk of its own, so `plan` never loads Probot. Chunks lie directly in dist/, because
  // src/builtin.ts finds agents/ and recipes/ one level up.
  cli: {
    entryPoints: { cli: "src/cli/main.ts" },
    packages: "external",
    splitting: true,
    chunkNames: "cli-[name]-[hash]",
  },
  // A runner installs nothing, so this is one file. Its CommonJS dependencies need `require`.
  action: {
    entryPoints: { action: "src/action/main.ts" },
    minify: true,
    keepNames: true,
    banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);' },
  },
};

async function buildTarget(name) {
  if (!Object.hasOwn(TARGETS, name)) throw new Error(`Unknown target ${name}. Use cli or action.`);
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    outdir: DIST,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    logLevel: "silent",
    write: false,
    ...TARGETS[name],
  });
  await mkdir(DIST, { recursive: true });
  // Chunks first, and each by a rename, so that a process starting meanwhile never meets a missing or partial file.
  const isEntry = (file) => file.path.endsWith(`${name}.js`);
  for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
    const draft = `${file.path}.${process.pid}.tmp`;
    await writeFile(draft, file.contents, { mode: isEntry(file) ? 0o755 : 0o644 });
    await rename(draft, file.path);
  }
  // Only a full build, as for a package, drops earlier chunks: a test builds one target while others run it.
  if (named.length > 0) return;
  const stale = (await readdir(DIST))
    .filter((file) => file.startsWith(`${name}-`) && file.endsWith(".js"))
    .map((file) => join(DIST, file))
    .filter((path) => !outputFiles.some((file) => file.path === path));
  await Promise.all(stale.map((path) => rm(path, { force: true })));
}

const names = named.length > 0 ? named : Object.keys(TARGETS);
for (const result of await Promise.allSettled(names.map(buildTarget))) {
  if (result.status === "fulfilled") continue;
  console.error(result.reason.message);
  process.exitCode = 1;
}
