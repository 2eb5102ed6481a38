// Builds the targets `cli` (with the library) and `action` into dist/, or only those named: `node scripts/build.mjs cli`.
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { ACTION_OPTIONS, withLicence, withNotices } from "./build-action.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DIST = join(ROOT, "dist");

const named = process.argv.slice(2);

const TARGETS = {
  // Each command is a chunk of its own, so `plan` never loads Probot. Chunks lie directly in dist/, because
  // src/builtin.ts finds agents/ and recipes/ one level up.
  cli: {
    entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
    packages: "external",
    splitting: true,
    chunkNames: "cli-[name]-[hash]",
  },
  action: { entryPoints: { action: "src/action/main.ts" }, ...ACTION_OPTIONS },
};

async function buildTarget(name) {
  if (!Object.hasOwn(TARGETS, name)) throw new Error(`Unknown target ${name}. Use cli or action.`);
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    outdir: DIST,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    logLevel: "silent",
    write: false,
    metafile: true,
    ...TARGETS[name],
  });
  const files = outputFiles.map(({ path, text }) => ({ path, text }));
  if (name === "action") files[0].text = withLicence(withNotices(files[0].text, metafile, ROOT), ROOT);
  else files.push({ path: join(DIST, "index.d.ts"), text: await readFile(join(ROOT, "src/library.d.ts"), "utf8") });
  await mkdir(DIST, { recursive: true });
  // Chunks first, and each by a rename, so that a process starting meanwhile never meets a missing or partial file.
  const isChunk = ({ path }) => basename(path).startsWith(`${name}-`);
  for (const { path, text } of files.toSorted((a, b) => isChunk(b) - isChunk(a))) {
    const draft = `${path}.${process.pid}.tmp`;
    await writeFile(draft, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
    await rename(draft, path);
  }
  // Only a full build deletes earlier chunks. The tests name their targets, as a running process may still need one.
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
