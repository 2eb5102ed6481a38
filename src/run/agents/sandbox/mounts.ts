import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";

/** `hide` leaves an empty read-only folder. */
type Mode = "read" | "write" | "hide";
export type View = Readonly<Record<Mode, readonly string[]>>;

/** The sandbox starts empty, so other people's files and the host's sockets are absent without being listed. */
const SYSTEM = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys"],
  ...["/snap", "/nix/store", "/gnu/store", "/var/cache/fontconfig", "/var/lib/ca-certificates"],
];
const TEMPORARY = ["/tmp", "/var/tmp"];

export function isWithin(path: string, folder: string): boolean {
  return path === folder || folder === "/" || path.startsWith(`${folder}/`);
}

/** bubblewrap's arguments for a view. The deepest path decides; on the same path, `write` beats `hide` beats `read`. */
export function mountArguments(view: View): string[] {
  const links = SYSTEM.filter((path) => existsSync(path) && lstatSync(path).isSymbolicLink());
  const modes = new Map<string, Mode>();
  const add = (mode: Mode, paths: readonly string[]) => {
    for (const path of paths.filter(existsSync).flatMap((given) => [given, realpathSync(given)])) {
      const ours = path === "/" || (mode !== "write" && TEMPORARY.includes(path));
      if (!ours && !links.some((link) => isWithin(path, link))) modes.set(path, mode);
    }
  };
  // The resolver's file is often a link into /run.
  add("read", [...SYSTEM, "/etc/resolv.conf", ...view.read]);
  add("hide", view.hide);
  add("write", view.write);

  const mounts: [string, Mode][] = [];
  for (const [path, mode] of [...modes].sort(([a], [b]) => a.length - b.length)) {
    const outer = mounts.findLast(([folder]) => isWithin(path, folder))?.[1];
    // Inside a bound folder a link is there already, and leads to its target's own mount.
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
