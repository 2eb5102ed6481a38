// The entry named in action.yml on a branch, which holds only source. A release tag names dist/action.js instead.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { installForBuild } from "./install-for-build.mjs";

const root = new URL("..", import.meta.url);
const bundle = new URL("dist/action.js", root);

function buildFromSource() {
  // The step's inputs hold its token and key, which the build has no use for.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(INPUT|ACTIONS)_/.test(name)));
  if (!existsSync(new URL("node_modules/esbuild", root))) installForBuild(env);
  execFileSync(process.execPath, ["scripts/build.mjs", "action"], { cwd: fileURLToPath(root), env, stdio: "inherit" });
}

try {
  if (!existsSync(bundle)) buildFromSource();
} catch (error) {
  console.log(
    `::error::Swarmgate could not be built from source (${error.message}). Use a release tag, or put npm on the PATH.`,
  );
  process.exit(1);
}
await import(bundle.href);
