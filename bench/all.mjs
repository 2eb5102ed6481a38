// Runs the speed and load benchmarks in turn, and fails if any misses its target. bench/risk.mjs needs clones, so it is apart.
import { spawnSync } from "node:child_process";

const missed = ["plan", "waves", "proxy", "soak"].filter((name) => {
  console.log(`\n== ${name}`);
  return spawnSync("npm", ["run", "--silent", `bench:${name}`], { stdio: "inherit" }).status !== 0;
});
console.log(missed.length === 0 ? "\nEvery target is met." : `\nMissed: ${missed.join(", ")}.`);
process.exitCode = missed.length === 0 ? 0 : 1;
