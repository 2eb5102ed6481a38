import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const path = (fromRoot: string) => fileURLToPath(new URL(`../../${fromRoot}`, import.meta.url));
const fresh = new Set<string>();

/** The path of dist/cli.js or dist/action.js, built from today's source the first time a test file asks for it. */
export function built(target: "cli" | "action"): string {
  if (!fresh.has(target)) execFileSync(process.execPath, [path("scripts/build.mjs"), target], { stdio: "pipe" });
  fresh.add(target);
  return path(`dist/${target}.js`);
}
