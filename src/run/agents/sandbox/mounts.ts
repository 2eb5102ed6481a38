import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";

/** `hide` puts an empty read-only folder in the path's place. */
type Mode = "read" | "write" | "hide";
export type Mounts = Readonly<Record<Mode, readonly string[]>>;

/** The system folders that stay readable. All else, such as other users' files and the host's sockets, is absent. */
const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys"],
  ...["/snap", "/nix/store", "/gnu/store", "/var/cache/fontconfig", "/var/lib/ca-certificates"],
];
const TEMPORARY = ["/tmp", "/var/tmp"];

export function isWithin(path: string, folder: string): boolean {
  return path === folder || folder === "/" || path.startsWith(`${folder}/`);
}

/** bubblewrap's mount arguments. The deepest path decides; on the same path, `write` beats `hide` beats `read`. */
export function mountArguments(wanted: Mounts): string[] {
  const links = SYSTEM.filter((path) => existsSync(path) && lstatSync(path).isSymbolicLink());
  const modes = new Map<string, Mode>();
  const add = (mode: Mode, paths: readonly string[]) => {
    for (const path of paths.filter(existsSync).flatMap((given) => [given, realpathSync(given)])) {
      const isReserved = path === "/" || (mode !== "write" && TEMPORARY.includes(path));
      if (!isReserved && !links.some((link) => isWithin(path, link))) modes.set(path, mode);
    }
  };
  // /etc/resolv.conf is often a link into /run, so its target needs a mount of its own.
  add("read", [...SYSTEM, "/etc/resolv.conf", ...wanted.read]);
  add("hide", wanted.hide);
  add("write", wanted.write);

  const mounts: [string, Mode][] = [];
  for (const [path, mode] of [...modes].sort(([a], [b]) => a.length - b.length)) {
    const outer = mounts.findLast(([folder]) => isWithin(path, folder))?.[1];
    // A symbolic link inside a mounted folder is already visible, and its target gets its own mount.
    const linked = outer !== undefined && outer !== "hide" && realpathSync(path) !== path;
    if (outer !== mode && !linked) mounts.push([path, mode]);
  }
  return [
    ...["--dev", "/dev", "--proc", "/proc"],
    ...TEMPORARY.flatMap((path) => ["--tmpfs", path]),
    ...links.flatMap((link) => ["--symlink", readlinkSync(link), link]),
    ...mounts.flatMap(([path, mode]) =>
      mode === "hide" ? ["--tmpfs", path] : [mode === "read" ? "--ro-bind" : "--bind", path, path],
    ),
    ...mounts.flatMap(([path, mode]) => (mode === "hide" ? ["--remount-ro", path] : [])),
    ...["--remount-ro", "/"],
  ];
}
