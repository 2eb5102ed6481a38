// Text that is meant to make a plan slow.

/** Many patterns run only on files of their own kind. */
const PATHS = `
  src/a.ts src/a.py src/a.go src/a.rs src/a.rb src/a.php src/A.java src/a.c include/a.h src/a.tsx src/a.sql index.d.ts
  src/index.ts src/parser.js src/auth/a.js src/urls.py src/version.py test/a.js test/security.js docs/a.md CHANGELOG.md
  UPGRADING.md package.json Cargo.toml pom.xml a.csproj Chart.yaml build.gradle setup.py CMakeLists.txt configure.ac
  meson.build VERSION a.pbxproj .release-please-manifest.json requirements.txt Gemfile mix.exs tsconfig.json a.tf
  .github/workflows/a.yml migrations/0001_a.sql`
  .trim()
  .split(/\s+/);

const FILLERS = [" ", "a", "A", "1", "/", "(", '"', "'", "\r", ".", "a ", "aA", "a/", "1.", "=", ":", "<", "a-", "#"];

const fill = (text, length) => text.repeat(Math.ceil(length / text.length)).slice(0, length);

function fileDiff(path, line, section = "") {
  const hunk = `@@ -1,2 +1,2 @@ ${section}\n ${line}!\n-${line}?\n+${line};\n`;
  return `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunk}`;
}

/** Hostile changes by name. Each has a line, path or title of about `length` characters. */
export function hostileChanges(length) {
  const everywhere = (line, section) => PATHS.map((path) => fileDiff(path, line, section)).join("");
  const many = (size, make) => Array.from({ length: length / size }, (_, index) => make(index)).join("");
  const cases = FILLERS.flatMap((filler) => {
    const [long, name] = [fill(filler, length), JSON.stringify(filler)];
    const path = (index) => `src/${fill(filler, 4000)}${index}.ts`;
    return [
      [`a line of ${name}`, { diff: ["src/a.py", "CHANGELOG.md"].map((it) => fileDiff(it, `x${long}`)).join("") }],
      [`a section of ${name}`, { diff: fileDiff("pom.xml", "x", `${long}x`) }],
      [`a header of ${name}`, { diff: `diff --git ${long}x\n`, refused: true }],
      [`a path of ${name}`, { diff: fileDiff(`${long}x`, "x"), refused: true }],
      [`paths of ${name}`, { diff: many(4000, (index) => fileDiff(path(index), "x")) }],
      [`an issue of ${name}`, { diff: "", title: `x${long}x`, body: `x${long}x` }],
    ];
  });
  const line = `public def f(${fill("a = 1.2 ", length / 4)}`;
  return {
    ...Object.fromEntries(cases),
    "a long line in every kind of file": { diff: everywhere(line, line) },
    "a short line in every kind of file": { diff: everywhere('if (a < max) throw f("1.2")', "def parse(a)") },
    "many hunks": { diff: fileDiff("a.py", "x") + many(20, (index) => `@@ -${index + 9} +${index + 9} @@\n-a\n+b\n`) },
    "one file many times": { diff: many(100, (index) => fileDiff("a.go", `func F${index}() {`)) },
    "many modules": { diff: many(100, (index) => fileDiff(`m${index}/auth.go`, `func F${index}() {`)) },
  };
}

/**
 * Texts that repeat a pattern's literal parts, so that a match starts often and then fails. These provoke backtracking.
 */
export function hostileTexts({ source }, length) {
  const literals = source
    .replace(/\\[bBdDsSwW]|\(\?<?[:=!]|\{[\d,]+\}|(?<!\\)\[(?:\\.|[^\]])*\]/g, "|")
    .split(/(?<!\\)[|()^$*+?.]/)
    .map((part) => part.replace(/\\(.)/g, "$1"));
  const parts = [...new Set(literals)].filter(Boolean);
  const runs = parts.flatMap((part, index) => [part, `${part} `, `${part}a`, part + (parts[index + 1] ?? "")]);
  return [
    ...[...FILLERS, ...runs, parts.join("") || "a", parts.join(" ") || "a"].map((run) => fill(run, length)),
    ...parts.slice(0, 12).flatMap((part) => FILLERS.map((filler) => part + fill(filler, length))),
  ].map((text) => `${text}\0`);
}

/** Every regular expression that some work runs, with the length of the longest text that it was given. */
export function patternsRunBy(work) {
  const seen = new Map();
  const { exec } = RegExp.prototype;
  const note = (pattern, longest) => {
    if ((seen.get(pattern.source)?.longest ?? -1) < longest) seen.set(pattern.source, { pattern, longest });
  };
  RegExp.prototype.exec = function (text) {
    note(this, String(text).length);
    return exec.call(this, text);
  };
  try {
    work();
  } finally {
    RegExp.prototype.exec = exec;
  }
  // `split` runs a sticky copy at every position.
  return [...seen.values()].map(({ pattern: { source, flags }, longest }) => ({
    pattern: new RegExp(source, flags.replace("y", "g")),
    longest,
  }));
}
