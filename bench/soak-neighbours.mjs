// Part of bench/soak.mjs: how long other installations wait for a verdict while one is in trouble for a minute.
import { setTimeout as sleep } from "node:timers/promises";
import { GitHubStandIn } from "../test/support/github/stand-in.ts";
import { startValkey } from "../test/support/valkey.ts";
import { startServer } from "./server-process.mjs";

const [TROUBLED_PULLS, OTHERS, TROUBLE_MS, SLOW_ANSWER_MS, TARGET_MS, GIVE_UP_MS] = [
  100, 10, 60_000, 20_000, 5000, 120_000,
];

/** What the stand-in does with each request of the troubled installation, given how long the trouble still lasts. */
const TROUBLES = {
  "rate-limited": (leftMs) => ({
    status: 403,
    headers: { "retry-after": String(Math.ceil(leftMs / 1000)) },
    body: { message: "You have exceeded a secondary rate limit" },
  }),
  "answered slowly": (leftMs) => sleep(Math.min(leftMs, SLOW_ANSWER_MS)),
};

/** Milliseconds until the condition holds, or Infinity. */
async function timeUntil(condition) {
  const began = performance.now();
  while (!condition()) {
    if (performance.now() - began > GIVE_UP_MS) return Infinity;
    await sleep(20);
  }
  return performance.now() - began;
}

async function measure(github, server, trouble) {
  const newRepo = () => github.createRepo({ collaborators: { alice: "write", bob: "write" } });
  const deliver = async (event) => {
    const { status } = await github.deliver(server.url, event);
    if (status !== 200) throw new Error(`A delivery got ${status}`);
  };
  const troubled = newRepo();
  const backlog = Array.from({ length: TROUBLED_PULLS }, (_, n) => troubled.openPull("alice", { "a.txt": `${n}\n` }));
  const others = Array.from({ length: OTHERS }, newRepo).map((repo) => ({
    repo,
    pr: repo.openPull("alice", { "a.txt": "a\n" }),
  }));
  /** Bob changes his mind. Returns how long the check takes to follow. */
  const review = async ({ repo, pr }) => {
    const verdict = pr.check()?.state === "success" ? "failure" : "success";
    if (verdict === "success") pr.approve("bob");
    else pr.requestChanges("bob");
    const [waited] = await Promise.all([
      timeUntil(() => pr.check()?.state === verdict),
      deliver(repo.takeEvents().at(-1)),
    ]);
    return waited;
  };
  for (const other of others) await review(other);

  const endsAt = Date.now() + TROUBLE_MS;
  let requests = 0;
  github.intercept(
    ({ path, body }) =>
      Date.now() < endsAt &&
      (path.startsWith(`/repos/${troubled.fullName}/`) || body.variables?.owner === troubled.owner),
    () => ++requests && trouble(endsAt - Date.now()),
    { times: Infinity },
  );
  await Promise.all(
    troubled
      .takeEvents()
      .filter(({ name }) => name === "pull_request")
      .map(deliver),
  );
  const waits = [];
  for (let n = 0; Date.now() < endsAt; n++) {
    const [waited] = await Promise.all([review(others[n % OTHERS]), sleep(1000)]);
    waits.push(waited);
  }
  await timeUntil(() => backlog.every((pr) => pr.check()));
  const lost = backlog.filter((pr) => pr.check()?.state !== "pending").length;
  return { waits: waits.toSorted((a, b) => a - b), requests, lost, caughtUpMs: Date.now() - endsAt };
}

/** Prints a line for each queue and each trouble. Returns whether all met the target. */
export async function measureNeighbours() {
  const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
  let passed = true;
  for (const queue of ["In-process", "Redis"]) {
    for (const [name, trouble] of Object.entries(TROUBLES)) {
      const github = await GitHubStandIn.start();
      const valkey = queue === "Redis" ? await startValkey() : undefined;
      const server = await startServer(github, { GITHUB_API_URL: github.url, REDIS_URL: valkey?.url });
      try {
        const { waits, requests, lost, caughtUpMs } = await measure(github, server, trouble);
        const [median, slowest] = [waits[Math.floor(waits.length / 2)], waits.at(-1)];
        console.log(
          `${queue} queue, one installation ${name}: the others' ${waits.length} verdicts took ${seconds(median)} at the median and at most ${seconds(slowest)} (target: ${seconds(TARGET_MS)}).`,
        );
        console.log(
          `  It sent ${requests} requests meanwhile. ${seconds(caughtUpMs)} later, ${lost} of its ${TROUBLED_PULLS} pull requests had no verdict (target: 0).`,
        );
        passed &&= slowest <= TARGET_MS && lost === 0;
      } finally {
        await server.kill();
        await Promise.all([valkey?.stop(), github.close()]);
      }
    }
  }
  return passed;
}
