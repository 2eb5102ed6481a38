// Installs just what a build needs: the runtime dependencies and esbuild, at the lockfile's versions.
// `npm ci --omit=dev` would leave out esbuild, and a plain `npm ci` would add 400 MB of test packages.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

export function installForBuild(env = process.env) {
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const devDependencies = { esbuild: manifest.devDependencies.esbuild };
  // npm reads the shortened manifest in a folder of its own, so that the checkout's files stay as they are.
  const folder = mkdtempSync(join(ROOT, ".install-"));
  try {
    writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, devDependencies }));
    for (const file of ["package-lock.json", ".npmrc"]) copyFileSync(join(ROOT, file), join(folder, file));
    // Under NODE_ENV=production, npm would leave out esbuild but for --include=dev.
    const args = ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    execFileSync("npm", args, { cwd: folder, env, shell: process.platform === "win32", stdio: "inherit" });
    rmSync(join(ROOT, "node_modules"), { recursive: true, force: true });
    renameSync(join(folder, "node_modules"), join(ROOT, "node_modules"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) installForBuild();
