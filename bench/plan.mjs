// How long the plan for a very large change takes, and whether hostile text can slow it down.
// The work is in plan-measures.mjs, which is bundled as the product is and gets a fresh process for each measure.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { largeDiff } from "./plan-diff.mjs";

const RUNS = 5;
const here = (path) => new URL(path, import.meta.url);
const median = (runs, key) => runs.map((run) => run[key]).sort((a, b) => a - b)[Math.floor(runs.length / 2)];

function row(what, figure, target, met) {
  console.log(`| ${what} | ${figure} | ${target} | ${met ? "met" : "MISSED"} |`);
  if (!met) process.exitCode = 1;
}

const folder = mkdtempSync(join(tmpdir(), "swarmgate-bench-"));
try {
  const bundle = join(folder, "measures.mjs");
  await build({
    entryPoints: [fileURLToPath(here("plan-measures.mjs"))],
    outfile: bundle,
    bundle: true,
    platform: "node",
    format: "esm",
    banner: { js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);' },
    // The built-in personas are found from here.
    define: { "import.meta.url": JSON.stringify(here("../src/builtin.ts").href) },
  });
  const [small, large] = [join(folder, "small.diff"), join(folder, "large.diff")];
  writeFileSync(small, largeDiff(300, 10_000));
  writeFileSync(large, largeDiff(3000, 100_000));
  const measure = (...args) => JSON.parse(execFileSync(process.execPath, [bundle, ...args], { encoding: "utf8" }));

  console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}\n`);
  console.log("| What | Result | Target | |\n|---|---|---|---|");
  const cold = Array.from({ length: RUNS }, () => measure("once", large));
  const [wall, cpu, megabytes] = ["wall", "cpu", "megabytes"].map((key) => Math.round(median(cold, key)));
  const size = `${cold[0].files} files, ${cold[0].lines} changed lines`;
  row(`First plan of a process: ${size}`, `${wall} ms (CPU ${cpu} ms)`, "under 1.5 s", wall < 1500);
  row("Peak memory of that process", `${megabytes} MB`, "under 250 MB", megabytes < 250);

  const growth = measure("growth", small, large);
  const warm = `${Math.round(growth.large.wall)} ms (CPU ${Math.round(growth.large.cpu)} ms)`;
  row("The same plan, warmed up", warm, "under 1.5 s", growth.large.wall < 1500);
  const times = `${growth.wall.toFixed(1)}x (CPU ${growth.cpu.toFixed(1)}x)`;
  row("Ten times the input, warmed up", times, "at most 12x", growth.wall <= 12);

  const { cases, worst } = measure("hostile");
  const slowest = `CPU ${worst.growth.toFixed(1)}x, ${Math.round(worst.cpu)} ms, for ${worst.name}`;
  row(
    `Ten times the hostile text, worst of ${cases} cases`,
    slowest,
    "under 30x; quadratic is 100x",
    worst.growth < 30,
  );

  const patterns = measure("patterns", small);
  const slow = patterns.filter(({ micros }) => micros >= 2);
  const cost = `${patterns[0].micros.toFixed(2)} µs a character`;
  row(`Slowest of ${patterns.length} patterns on its worst text`, cost, "under 2 µs", slow.length === 0);
  for (const { source, micros } of slow) console.log(`${micros.toFixed(1)} µs: /${source}/`);
} finally {
  rmSync(folder, { recursive: true });
}
