import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const path = (fromRoot: string) => fileURLToPath(new URL(`../../${fromRoot}`, import.meta.url));

type Target = "cli" | "action";

export function build(...targets: Target[]): void {
  execFileSync(process.execPath, [path("scripts/build.mjs"), ...targets], { stdio: "pipe" });
}

/** The path of dist/cli.js or dist/action.js. global-setup.ts builds both before any test runs. */
export const built = (target: Target): string => path(`dist/${target}.js`);
