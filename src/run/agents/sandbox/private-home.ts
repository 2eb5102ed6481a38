import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import type { Variables } from "../environment.ts";
import type { ExecutorOptions } from "../executor.ts";
import { isFile, userHome } from "../locate.ts";
import { isWithin } from "./mounts.ts";
import { CACHES, CREDENTIAL_LINE, PACKAGE_SETTINGS, TOOLCHAINS } from "./tool-paths.ts";

const PYTHON_BASE = ".python-user";

/**
 * Makes the run's package cache, and returns a home folder for each worktree. Folders are filled only when new:
 * after a confined process has had one, any path in it may be a link to elsewhere.
 */
export function privateHomes(options: ExecutorOptions, writable: readonly string[]) {
  const real = userHome(options);
  mkdirSync(options.scratch, { recursive: true });
  const cache = mkdtempSync(join(options.scratch, "cache-"));
  for (const path of CACHES) mkdirSync(join(cache, path), { recursive: true });
  const isCached = (path: string) => CACHES.some((folder) => isWithin(path, folder));
  const settings = PACKAGE_SETTINGS.filter((path) => isFile(join(real, path)));
  const copy = (path: string, to: string) => write(join(to, path), withoutCredentials(join(real, path)));
  for (const path of settings.filter(isCached)) copy(path, cache);

  const opened = writable.filter((path) => path !== real && isWithin(path, real)).map((path) => relative(real, path));
  const links = new Map([
    ...CACHES.map((path) => [path, cache] as const),
    ...[...TOOLCHAINS, ...opened].filter((path) => existsSync(join(real, path))).map((path) => [path, real] as const),
  ]);
  const isBelowLink = (path: string) => [...links.keys()].some((link) => isWithin(dirname(path), link));

  const homes = new Map<string, string>();
  function homeOf(folder: string): string {
    const known = homes.get(folder);
    if (known !== undefined) return known;
    const home = mkdtempSync(join(options.scratch, "home-"));
    homes.set(folder, home);
    for (const path of settings) if (!links.has(path) && !isBelowLink(path)) copy(path, home);
    for (const [path, root] of links) {
      if (isBelowLink(path)) continue;
      mkdirSync(dirname(join(home, path)), { recursive: true });
      symlinkSync(join(root, path), join(home, path));
    }
    for (const site of pythonUserSites(real))
      write(join(home, PYTHON_BASE, site, "user.pth"), join(real, ".local", site));
    return home;
  }
  return { cache, homeOf };
}

export function homeVariables(home: string, env: Variables): Variables {
  return {
    HOME: home,
    TMPDIR: "/tmp",
    CARGO_HOME: join(home, ".cargo"),
    GOPATH: join(home, "go"),
    // Go makes its cache read-only, and then it could not be deleted.
    GOFLAGS: `${env.GOFLAGS ?? ""} -modcacherw`.trim(),
    // pip installs here, once it finds that the interpreter's own folder is read-only.
    PYTHONUSERBASE: join(home, PYTHON_BASE),
    PATH: [join(home, PYTHON_BASE, "bin"), env.PATH ?? "/usr/bin:/bin"].join(delimiter),
    // The JVM takes the home folder from the password database.
    MAVEN_OPTS: `-Duser.home=${home} ${env.MAVEN_OPTS ?? ""}`.trim(),
    GRADLE_USER_HOME: join(home, ".gradle"),
  };
}

/** Where `pip install --user` has put packages, relative to ~/.local. */
function pythonUserSites(home: string): string[] {
  const lib = join(home, ".local/lib");
  const versions = existsSync(lib) ? readdirSync(lib).filter((name) => name.startsWith("python")) : [];
  return versions.map((version) => join("lib", version, "site-packages"));
}

function withoutCredentials(file: string): string {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.startsWith("[") || !CREDENTIAL_LINE.test(line)).join("\n");
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
