// Two replicas on one Valkey take 5,000 deliveries while one is killed and GitHub fails 5% of requests.
// Then soak-neighbours.mjs checks that one installation does not hold up the others.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { metric } from "../test/support/app.ts";
import { GitHubStandIn } from "../test/support/github/stand-in.ts";
import { startValkey } from "../test/support/valkey.ts";
import { startServer } from "./server-process.mjs";
import { measureNeighbours } from "./soak-neighbours.mjs";

const [INSTALLATIONS, PULLS, DELIVERIES, FAILING, MAX_MEGABYTES, SEED] = [50, 500, 5000, 0.05, 300, 7];

// Seeded, so that every run makes the same choices.
const samples = fc.sample(fc.noBias(fc.nat(9999)), { seed: SEED, numRuns: 100_000 });
let drawn = 0;
const random = () => samples[drawn++ % samples.length] / 10_000;

/** Each step causes one delivery, and updates the verdict that the pull request should end with. */
const STEPS = [
  (story) => {
    story.pr.approve("bob");
    story.verdict = "success";
  },
  (story) => {
    story.pr.requestChanges("bob");
    story.verdict = "failure";
  },
  (story, n) => {
    story.pr.push("alice", { "src/a.ts": `export const a = ${n};\n` });
    if (story.verdict === "success") story.verdict = "pending";
  },
  (story) => story.pr.reviewComment("carol"),
  (story, n) => story.pr.edit("alice", { title: `Change ${n}` }),
];

const [github, valkey] = await Promise.all([GitHubStandIn.start(), startValkey()]);
const repos = Array.from({ length: INSTALLATIONS }, () =>
  github.createRepo({ collaborators: { alice: "write", bob: "write", carol: "write" } }),
);
const variables = { GITHUB_API_URL: github.url, REDIS_URL: valkey.url };
const replicas = [await startServer(github, variables), await startServer(github, variables)];
const backlog = () => metric(replicas[0].url, /^swarmgate_queue_jobs/);
try {
  // Half of the failures come after GitHub has carried out the request, as when its answer is lost.
  let failures = 0;
  for (const when of ["before", "after"]) {
    github.intercept(
      () => random() < FAILING / 2,
      () => ++failures && { status: 502, body: { message: "Bad gateway" } },
      { times: Infinity, when },
    );
  }

  const began = performance.now();
  const stories = [];
  const peaks = [];
  for (let n = 0; n < DELIVERIES; n++) {
    if (n === DELIVERIES / 2) {
      peaks.push(replicas[1].peakMegabytes());
      await replicas.pop().kill();
    }
    const repo = repos[n % INSTALLATIONS];
    if (n < PULLS)
      stories.push({
        repo,
        pr: repo.openPull("alice", { "src/a.ts": `export const a = -${n};\n` }),
        verdict: "pending",
      });
    const story = stories[n < PULLS ? n : Math.floor(random() * PULLS)];
    if (n >= PULLS) STEPS[Math.floor(random() * STEPS.length)](story, n);
    const [event] = story.repo.takeEvents().filter(({ name }) => name.startsWith("pull_request"));
    const { status } = await github.deliver(replicas[n % replicas.length].url, event);
    if (status !== 200) throw new Error(`A delivery got ${status}`);
  }
  while ((await backlog()) > 0) await sleep(500);
  peaks.push(replicas[0].peakMegabytes());

  const wrong = stories.filter(({ pr, verdict }) => pr.check()?.state !== verdict);
  const withoutOneComment = stories.filter(({ pr }) => pr.comments().length !== 1);
  const share = (state) => `${stories.filter(({ verdict }) => verdict === state).length} ${state}`;
  console.log(
    `${DELIVERIES} deliveries, ${PULLS} pull requests (${["success", "pending", "failure"].map(share).join(", ")}), ${INSTALLATIONS} installations`,
  );
  console.log(
    `${failures} of ${github.requests.length} requests failed; the queue was empty after ${Math.round((performance.now() - began) / 1000)} s`,
  );
  console.log(
    `Wrong verdicts: ${wrong.length}. Without exactly one comment: ${withoutOneComment.length}. (target: 0 and 0)`,
  );
  console.log(
    `Peak memory: ${peaks.map(Math.round).join(" MB killed, ")} MB surviving (target: under ${MAX_MEGABYTES})`,
  );
  process.exitCode = wrong.length + withoutOneComment.length === 0 && Math.max(...peaks) < MAX_MEGABYTES ? 0 : 1;
} finally {
  await Promise.all(replicas.map((replica) => replica.kill()));
  await Promise.all([valkey.stop(), github.close()]);
}

if (!(await measureNeighbours())) process.exitCode = 1;
