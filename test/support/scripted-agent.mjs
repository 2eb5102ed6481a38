// An agent for `runner: command` that does what a script says. There is no model behind it.
//
// The script, in the file that its argument names, is a list of { when, ...action }. The first entry whose `when` matches SWARM_TASK
// acts; with none, the agent succeeds and changes nothing. Every call is added to the script's `.calls` file.
import { execSync, spawn } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const script = process.argv[2];
const task = JSON.parse(process.env.SWARM_TASK);
const prompt = await text(process.stdin);
// The sandbox shows a read-only role no writable path, so such a call goes unrecorded.
const log = existsSync(`${script}.calls`) ? `${script}.calls` : "/dev/null";
// The last line is empty, or a neighbour is still writing it.
const logged = () => readFileSync(log, "utf8").split("\n").slice(0, -1);
const earlier = logged().map(JSON.parse);
// `call` counts this role's calls for this title, across retries, round trips and resumes.
const call = earlier.filter(({ role, title }) => role === task.role && title === task.title).length + 1;
const facts = { ...task, call };
const matches = ([key, wanted]) => (key === "prompt" ? prompt.includes(wanted) : [wanted].flat().includes(facts[key]));
const action = JSON.parse(readFileSync(script, "utf8")).find(({ when }) => Object.entries(when).every(matches)) ?? {};

const child = action.child && spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "ignore" });
const record = { ...facts, prompt, pids: [process.pid, child?.pid], began: Date.now() };
appendFileSync(log, `${JSON.stringify(record)}\n`);

const expand = (content) => content.replaceAll("$ENVIRONMENT", JSON.stringify(process.env));
for (const [path, content] of Object.entries(action.write ?? {})) {
  mkdirSync(dirname(path), { recursive: true });
  if (content === null) rmSync(path, { force: true });
  else writeFileSync(path, expand(content));
}
if (action.shell) execSync(action.shell, { stdio: "ignore" });
// `afterCalls` holds the answer back until that many agents have started in all, which makes a race repeatable.
while (logged().length < (action.afterCalls ?? 0)) await sleep(20);
if (action.sleep) await sleep(action.sleep);
if (action.print !== undefined) console.log(expand(action.print));
else {
  const { status = "success", result = {}, claims = [], notes = "", usage = { tokens: 1000, cost_usd: 0.01 } } = action;
  const answer = JSON.stringify({ status, result, files_changed: claims, notes: expand(notes), usage });
  console.log(answer.replaceAll("$FOLDER", process.cwd()));
}
process.exitCode = action.exit ?? 0;
