import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, delimiter, dirname, join, relative } from "node:path";
import type { ExecutorOptions } from "../executor.ts";
import { isFile, userHome } from "../locate.ts";
import type { Variables } from "../variables.ts";
import { isWithin } from "./mounts.ts";
import { CACHES, CREDENTIAL_LINE, PACKAGE_SETTINGS, PROXY_LINE, TOOLCHAINS } from "./tool-paths.ts";

const PYTHON_BASE = ".python-user";

/**
 * Makes the run's shared package cache, and a private home folder for each worktree. A folder is filled only when it is
 * created: once a sandboxed process has used it, any path in it may be a link that leads out of the sandbox.
 */
export function privateHomes(options: ExecutorOptions, writable: readonly string[]) {
  const realHome = userHome(options);
  mkdirSync(options.scratch, { recursive: true });
  const cache = mkdtempSync(join(options.scratch, "cache-"));
  for (const path of CACHES) mkdirSync(join(cache, path), { recursive: true });
  const isCached = (path: string) => CACHES.some((folder) => isWithin(path, folder));
  const settings = PACKAGE_SETTINGS.filter((path) => isFile(join(realHome, path)));
  const dropped = [CREDENTIAL_LINE, ...(options.config.network ? [PROXY_LINE] : [])];
  const copy = (path: string, to: string) => write(join(to, path), withoutLines(join(realHome, path), dropped));
  for (const path of settings.filter(isCached)) copy(path, cache);

  const writableInHome = writable
    .filter((path) => path !== realHome && isWithin(path, realHome))
    .map((path) => relative(realHome, path));
  const links = new Map([
    ...CACHES.map((path) => [path, cache] as const),
    ...[...TOOLCHAINS, ...writableInHome]
      .filter((path) => existsSync(join(realHome, path)))
      .map((path) => [path, realHome] as const),
  ]);
  const isBelowLink = (path: string) => [...links.keys()].some((link) => isWithin(dirname(path), link));

  const homes = new Map<string, string>();
  function homeFor(folder: string): string {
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
    for (const site of pythonUserSites(realHome))
      write(join(home, PYTHON_BASE, site, "user.pth"), join(realHome, ".local", site));
    return home;
  }
  return { cache, homeFor };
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
    // The JVM ignores HOME, and takes the home folder from the password database.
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

function withoutLines(file: string, dropped: readonly RegExp[]): string {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter((line) => line.startsWith("[") || !dropped.some((pattern) => pattern.test(line))).join("\n");
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/**
 * Version managers such as pyenv rewrite their `shims` folder after each install, and fail if it is read-only. So each
 * worktree gets a writable copy, mounted in its place. The returned function gives bubblewrap's arguments.
 */
export function privateShims(toolchains: readonly string[], scratch: string): (folder: string) => string[] {
  const shims = toolchains.filter((path) => basename(path) === "shims");
  const mounts = new Map<string, string[]>();
  const copied = (path: string): string[] => {
    const copy = mkdtempSync(join(scratch, "shims-"));
    cpSync(realpathSync(path), copy, { recursive: true });
    return ["--bind", copy, realpathSync(path)];
  };
  return (folder) => {
    const known = mounts.get(folder) ?? shims.flatMap(copied);
    mounts.set(folder, known);
    return known;
  };
}
