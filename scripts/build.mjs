// Builds dist/cli.js and dist/action.js, or only those named: `node scripts/build.mjs cli`.
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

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
    absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
    outdir: "dist",
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    logLevel: "silent",
    write: false,
    ...TARGETS[name],
  });
  // Chunks first, and each by a rename, so that a process starting meanwhile never meets a missing or partial file.
  const isEntry = (file) => file.path.endsWith(`${name}.js`);
  for (const file of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
    const draft = `${file.path}.${process.pid}.tmp`;
    await mkdir(dirname(file.path), { recursive: true });
    await writeFile(draft, file.contents, { mode: isEntry(file) ? 0o755 : 0o644 });
    await rename(draft, file.path);
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS);
for (const result of await Promise.allSettled(names.map(buildTarget))) {
  if (result.status === "fulfilled") continue;
  console.error(result.reason.message);
  process.exitCode = 1;
}
