import picomatch from "picomatch";

/**
 * Matches repository paths against globs from the config. As in `.gitignore`, a glob without a slash matches at any
 * depth, a folder matches all below it, and `!` takes paths out again.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const wanted = globs.filter((glob) => !glob.startsWith("!")).flatMap(expand);
  const unwanted = globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => expand(glob.slice(1)));
  // Without the `s` flag, a line break in a file's name would take it out of every rule.
  return picomatch(wanted, { dot: true, flags: "s", ignore: unwanted });
}

/** Matches whole branch names: `main` is not `feature/main`. `*` stops at a slash, `**` does not, and `!` takes out. */
export function branchMatcher(globs: readonly string[]): (branch: string) => boolean {
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const unwanted = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  const short = (glob: string): string => glob.replace(/^refs\/heads\//, "").replace(/\/$/, "/**");
  return picomatch(wanted.map(short), { dot: true, ignore: unwanted.map(short) });
}

function expand(glob: string): string[] {
  // To picomatch, a folder such as `app/(auth)` would be a group in a regular expression.
  const name = glob.replace(/\/$/, "").replace(/(?<![\\?*+@!])\(([^()|]*)\)/g, "\\($1\\)");
  const rooted = name.includes("/") ? name.replace(/^\.?\//, "") : `**/${name}`;
  return rooted.endsWith("*") ? [rooted] : [rooted, `${rooted}/**`];
}
