import type { Files } from "../text/files.ts";
import { type Commands, ecosystemsIn, NODE_MANAGERS, REQUIREMENTS, usualCommands } from "./commands/ecosystems.ts";
import { Folder } from "./commands/folder.ts";

export type { Commands };

/** The files that `detectCommands` looks at, but for .NET's, which have no fixed names. */
export const TOOLCHAIN_PATHS: readonly string[] = [
  ...["package.json", "pnpm-workspace.yaml", ...NODE_MANAGERS.map(({ lock }) => lock)],
  ...["pyproject.toml", "setup.py", "manage.py", ...REQUIREMENTS, "uv.lock", "poetry.lock"],
  ...["gradlew", "build.gradle", "build.gradle.kts", "pom.xml", "mvnw"],
  ...["go.mod", "Cargo.toml", "Gemfile", ".rspec", "composer.json", "Makefile"],
];

/**
 * The commands for a run whose config leaves them out. Setup covers every ecosystem at the project's root. The verify
 * commands are those of the first one that has tests.
 */
export function detectCommands(files: Files): Commands {
  const root = new Folder(files);
  const found = ecosystemsIn(root).map((ecosystem) => usualCommands(ecosystem, root));
  const setup = found.flatMap((commands) => commands.setup ?? []).join(" && ");
  return { setup: setup || undefined, verify: found.find(({ verify }) => verify.test)?.verify ?? {} };
}
