// `npm run demo`: from a label to a green check, on loopback. Every step is checked, and one that fails ends it.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startApp } from "../src/app/server.ts";
import { build } from "../test/support/build.ts";
import { GitHubStandIn } from "../test/support/github/stand-in.ts";
import { asApp, scriptedAgent, swarmRepo } from "../test/support/swarm-repo.ts";
import { line, quote, step } from "./demo-print.ts";
import { FILES, ISSUE, SCRIPT, VERIFY } from "./demo-project.ts";

console.log(`Swarmgate, from a label to a green check

   Real:      the App, the Action's three jobs, the run engine, git, and the project's tests.
   Not real:  GitHub is a stand-in on loopback, and the agents follow a script. No model is called.`);

build("action");
const folder = mkdtempSync(join(tmpdir(), "swarmgate-demo-"));
const github = await GitHubStandIn.start();
const { id: appId, privateKey, webhookSecret: secret } = github.app;
const settings = { appId, privateKey, secret, baseUrl: github.url, host: "127.0.0.1", port: 0, logLevel: "fatal" };
const app = await startApp(settings);
const run = { runner: "command", command: scriptedAgent(folder, SCRIPT).command, sandbox: "off", verify: VERIFY };
const { repo, play, label } = swarmRepo(github, { run }, FILES, { owner: "acme", name: "stats" });

async function deliver(...events) {
  for (const event of events) assert.ok((await github.deliver(app.url, event)).ok, `The App failed on ${event.name}`);
  await app.idle();
}

async function workflow(event) {
  const onLine = (text: string, job: string) =>
    job === "run" && /^ {2}(done|not ok)/.test(text) && line(text.trim().replace(/ \(\d+ s\)/, ""), "dim");
  const { results, log } = await play("swarm-run", event, { ...asApp(github), onLine });
  assert.deepEqual(Object.values(results), ["success", "success", "success"], log);
  console.log();
}

function showGate(pr, state: string) {
  const check = pr.check();
  line(
    `${state === "success" ? "✔" : "●"} swarm/integrator: ${check.state}. ${check.title}`,
    state === "success" ? "green" : "yellow",
  );
  assert.equal(check.state, state);
  return check.summary;
}

async function story() {
  const issue = repo.openIssue("alice", ISSUE);
  const comment = () => issue.comments()[0].body;

  step(`Alice sets the label swarm:team on the issue "${ISSUE.title}". The App answers at once.`);
  const labelled = label(issue, "alice", "swarm:team");
  await deliver(labelled);
  quote(comment());

  step("The workflow starts. The planner cuts the work into waves, and the same comment now holds the plan.");
  await workflow(labelled);
  quote(comment());
  assert.match(comment(), /awaits approval of its plan/);

  step("Alice approves the plan with swarm:continue. Tests come first and must fail; then the code must pass them.");
  await workflow(label(issue, "alice", "swarm:continue"));
  const [pr] = repo.pulls();
  assert.equal(pr?.draft, false, comment());
  line(`Pushed ${pr.branch}, and opened pull request #${pr.number}.`);

  step(
    "The pull request follows the repository's template: what was wrong, what changed, the proof, and where to look.",
  );
  quote(pr.view().body, ["Waves"]);
  assert.match(
    pr.view().body,
    /could only sum.*failed without the change.*gives the mean.*3 tests passed.*\[ \] I have tried/s,
  );
  await deliver(...repo.takeEvents());
  console.log();
  showGate(pr, "pending");

  step("Alice approves it. She requested the change, so her approval does not count.");
  pr.approve("alice");
  await deliver(...repo.takeEvents());
  const why = showGate(pr, "pending");
  assert.match(why, /alice.*swarm:team/);
  console.log();
  quote(why);

  step("Bob, who had no part in it, approves.");
  pr.approve("bob");
  await deliver(...repo.takeEvents());
  showGate(pr, "success");
}

try {
  await story();
  console.log(`\nA person may now merge; Swarmgate never does. That took ${Math.round(process.uptime())} seconds.`);
  console.log("To try it on a repository of your own, run `swarmgate init` there.");
} catch (error) {
  console.error(`\nThe demo failed.\n${error instanceof assert.AssertionError ? error.message : error.stack}`);
  process.exitCode = 1;
} finally {
  await app.stop();
  await github.close();
  rmSync(folder, { recursive: true });
}
