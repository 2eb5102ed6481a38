export const NO_FILE = "/dev/null";

/**
 * The repository path behind a diff's old and new name. Their first folder is a prefix (`a/` and `b/`, `i/` and `w/`,
 * `old/` and `new/`) only where it tells them apart, so a diff without prefixes keeps a real folder called `a`.
 */
export function pathBehind(oldName: string, newName: string): string {
  if (newName === NO_FILE) return oldName.replace(/^[a.]\//, "");
  if (oldName === NO_FILE) return newName.replace(/^[b.]\//, "");
  const prefixed =
    oldName !== newName &&
    oldName.includes("/") &&
    (withoutPrefix(oldName) === withoutPrefix(newName) || (oldName.startsWith("a/") && newName.startsWith("b/")));
  return prefixed ? withoutPrefix(newName) : newName.replace(/^\.\//, "");
}

export function withoutPrefix(name: string): string {
  return name.slice(name.indexOf("/") + 1);
}

/** The two names of a `diff --git` line, which the library reads only if they start with `a/` and `b/`. */
export function namesInHeader(line: string): [string, string] | undefined {
  const names = line.slice("diff --git ".length);
  const middle = (names.length - 1) / 2;
  return names[middle] === " " ? [names.slice(0, middle), names.slice(middle + 1)] : undefined;
}
