// The entry named in action.yml on a branch, which holds only source. A release tag names dist/action.js instead.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);
const bundle = new URL("dist/action.js", root);

function run(command, args) {
  // The step's inputs hold its token and key, which the build has no use for.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(INPUT|ACTIONS)_/.test(name)));
  const shell = command === "npm" && process.platform === "win32";
  const { status, error } = spawnSync(command, args, { cwd: fileURLToPath(root), env, shell, stdio: "inherit" });
  if (status === 0) return;
  console.log(
    `::error::Swarmgate could not be built from source (${error?.message ?? `${command} failed`}). Use a release tag, or put npm on the PATH.`,
  );
  process.exit(1);
}

if (!existsSync(bundle)) {
  if (!existsSync(new URL("node_modules/esbuild", root))) {
    run("npm", ["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
  }
  run(process.execPath, ["scripts/build.mjs", "action"]);
}
await import(bundle.href);
