import picomatch from "picomatch";

/**
 * Matches repository paths against globs from the config. As in `.gitignore`, a glob without a slash matches at any
 * depth, a folder matches all below it, and `!` takes paths out again.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const wanted = globs.filter((glob) => !glob.startsWith("!")).flatMap(expand);
  const unwanted = globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => expand(glob.slice(1)));
  return picomatch(wanted, { dot: true, ignore: unwanted });
}

function expand(glob: string): string[] {
  const name = glob.replace(/\/$/, "");
  const rooted = name.includes("/") ? name.replace(/^\.?\//, "") : `**/${name}`;
  return rooted.endsWith("*") ? [rooted] : [rooted, `${rooted}/**`];
}
