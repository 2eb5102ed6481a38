import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** For each of twenty files: its path pattern, and the folder of this project from which its lines are taken. */
const MIX = [
  ...["ts", "ts", "ts", "ts", "tsx", "js", "py", "py", "go", "go", "rb", "java", "rs", "c"].map((type) => [
    `src/%.${type}`,
    "src",
  ]),
  ...Array(4).fill(["test/%.test.ts", "test"]),
  ["docs/%.md", "docs"],
  ["config/%.yml", "recipes"],
];

function linesIn(folder) {
  return readdirSync(join(ROOT, folder), { recursive: true })
    .filter((path) => /\.(?:ts|md|ya?ml)$/.test(path))
    .sort()
    .flatMap((path) => readFileSync(join(ROOT, folder, path), "utf8").split("\n"));
}

/** A diff of real code: two hunks a file, each with git's three lines of context, and a third of its lines removed. */
export function largeDiff(files, changedLines) {
  const sources = Object.fromEntries(MIX.map(([, folder]) => [folder, { lines: linesIn(folder), at: 0 }]));
  const take = (source, count, sign) =>
    Array.from({ length: count }, () => sign + source.lines[source.at++ % source.lines.length]);
  const linesBefore = (hunk) => Math.floor((hunk * changedLines) / (2 * files));

  const diff = Array.from({ length: files }, (_, index) => {
    const [pattern, folder] = MIX[index % MIX.length];
    const source = sources[folder];
    const path = pattern.replace("%", `module${index % 37}/part${index % 7}/orderItem${index}`);
    const hunks = [2 * index, 2 * index + 1].flatMap((hunk) => {
      const changed = linesBefore(hunk + 1) - linesBefore(hunk);
      const removed = Math.floor(changed / 3);
      const start = 1 + 100 * (hunk % 2);
      return [
        `@@ -${start},${removed + 6} +${start},${changed - removed + 6} @@ export function step${hunk}(order) {`,
        ...take(source, 3, " "),
        ...take(source, removed, "-"),
        ...take(source, changed - removed, "+"),
        ...take(source, 3, " "),
      ];
    });
    return [`diff --git a/${path} b/${path}`, `--- a/${path}`, `+++ b/${path}`, ...hunks].join("\n");
  });
  return `${diff.join("\n")}\n`;
}
