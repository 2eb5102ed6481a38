// The commits of a project that the benchmarks on real history use.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { appendLine, checkOut, git, readLines, runLogged } from "./replay-driver.mjs";

/** The project's `head` pins the commits, so that a fetch does not change them. */
export function lastCommits(project, count) {
  const format = "--format=%H%n%P%n%T%n%s%n%b";
  const range = ["--min-parents=1", "--no-merges", `--max-count=${count}`, project.head ?? "HEAD"];
  const records = git(project.clone, ["log", "-z", format, ...range]).match(/[^\0]+/g);
  return records.map((record) => {
    const [id, base, tree, title, ...body] = record.split("\n");
    return { project, id, base, tree, title, body: body.join("\n") };
  });
}

/** Whether a commit passes its own suite, without Swarmgate. The answer is kept beside the project's file. */
export async function suitePasses({ project, id }, out) {
  const file = project.place(`${project.name}.suites.jsonl`);
  const commands = [project.run.setup ?? "true", project.run.verify.test];
  const command = commands.map((one) => `(${one})`).join(" && ");
  const known = readLines(file).findLast((line) => line.id === id && line.command === command);
  if (known) return known.passes;

  const [cwd, log] = [join(out, project.name, `${id}.suite`), join(out, project.name, `${id}.suite.log`)];
  const options = { cwd, env: { ...project.env, CI: "true" }, stdout: log, stderr: log };
  const attempt = async () => {
    checkOut(project, id, cwd);
    return (await runLogged(["bash", "-c", command], options)) === 0;
  };
  // A failure takes a commit out of the count, so it must happen twice.
  const passes = (await attempt()) || (await attempt());
  appendLine(file, { id, command, passes });
  for (const path of passes ? [cwd, log] : [cwd]) rmSync(path, { recursive: true });
  return passes;
}
