import { expect, onTestFinished, test, vi } from "vitest";
import { CONCURRENCY } from "../../src/app/queue/queue.ts";

const WAIT = { timeout: 30_000 };

export const job = (number, { installation = 1, head = "a", background = false } = {}) => ({
  installation,
  repository: `acme-${installation}/widgets`,
  target: { kind: "pull", number, head },
  background,
});

/** A worker whose jobs run until the test calls their `end`. */
export function manualWorker() {
  const started = [];
  const work = (job) => new Promise((end) => started.push({ ...job, ...job.target, end }));
  const untilStarted = (count) => vi.waitFor(() => expect(started).toHaveLength(count), WAIT);
  return { started, work, untilStarted };
}

/** The tests that both queues must pass. */
export function queueContract(open) {
  async function start(retryDelaysMs = []) {
    const worker = manualWorker();
    let isOver = false;
    const queue = await open({ work: async (job) => (isOver ? "done" : worker.work(job)), retryDelaysMs });
    onTestFinished(async () => {
      isOver = true;
      for (const { end } of worker.started) end("done");
      await queue.close();
    });
    const untilSize = (size) => vi.waitFor(async () => expect(await queue.size()).toEqual(size), WAIT);
    return { ...worker, queue, untilSize };
  }

  test("events that arrive during a job become one more job, which has the latest head and starts only afterwards", async () => {
    const { queue, started, untilStarted, untilSize } = await start();
    await queue.add(job(1));
    await untilStarted(1);
    for (const head of "bcdef") await queue.add(job(1, { head }));
    await queue.add(job(2));
    await untilStarted(2);
    expect(started.map(({ number }) => number)).toEqual([1, 2]);
    started[0].end("done");
    await untilStarted(3);
    expect(started[2]).toMatchObject({ number: 1, head: "f" });
    for (const { end } of started) end("done");
    await untilSize({ waiting: 0, active: 0 });
    expect(started).toHaveLength(3);
  });

  /** Queues this many jobs of one installation. */
  async function addBacklog(queue, count, options) {
    for (let number = 0; number < count; number++) await queue.add(job(number, options));
  }

  test("installations whose jobs never end leave room for others, whatever their backlog", async () => {
    const { queue, started, untilStarted } = await start();
    for (const [installation, running] of [
      [1, 8],
      [2, 12],
      [3, 14],
      [4, 15],
    ]) {
      await addBacklog(queue, 100, { installation });
      await untilStarted(running);
    }
    await queue.add(job(1000, { installation: 5, background: true }));
    await untilStarted(CONCURRENCY);
    const count = (id) => started.filter(({ installation }) => installation === id).length;
    expect([1, 2, 3, 4, 5].map(count)).toEqual([8, 4, 2, 1, 1]);
  });

  test("a backlog moves up as each job ends, each job runs once, and an event goes before a sweep", async () => {
    const { queue, started, untilStarted, untilSize } = await start();
    await addBacklog(queue, 30, { background: true });
    await queue.add(job(1000));
    await untilStarted(8);
    await untilSize({ waiting: 23, active: 8 });
    for (let ended = 0; ended < 31; ended++) {
      started[ended].end("done");
      // Well within the time after which a job that Redis has set aside comes back by itself.
      await vi.waitFor(() => expect(started).toHaveLength(Math.min(31, 9 + ended)), { timeout: 15_000, interval: 5 });
    }
    await untilSize({ waiting: 0, active: 0 });
    await untilStarted(31);
    expect(new Set(started.map(({ number }) => number)).size).toBe(31);
    expect(started.findIndex(({ number }) => number === 1000)).toBeLessThanOrEqual(9);
  });

  test("a job is retried as often as there are delays, and one that cannot succeed is not", async () => {
    const { queue, started, untilStarted, untilSize } = await start([10, 10]);
    await queue.add(job(1));
    for (const count of [1, 2, 3]) {
      await untilStarted(count);
      started.at(-1).end("retry");
    }
    await queue.add(job(2));
    await untilStarted(4);
    started.at(-1).end("failed");
    await untilSize({ waiting: 0, active: 0 });
    expect(started.map(({ number }) => number)).toEqual([1, 1, 1, 2]);
  });

  test("a new event does not wait out a retry's delay", async () => {
    const { queue, started, untilStarted } = await start([3600_000]);
    await queue.add(job(1));
    await untilStarted(1);
    started[0].end("retry");
    await vi.waitFor(async () => expect((await queue.size()).active).toBe(0), WAIT);
    await queue.add(job(1, { head: "b" }));
    await untilStarted(2);
    expect(started[1].head).toBe("b");
  });

  test.each([
    ["first", [10]],
    ["last", []],
  ])("a rate limit on a job's %s try holds back its own installation and no other", async (_try, retryDelaysMs) => {
    const { queue, started, untilStarted } = await start(retryDelaysMs);
    await queue.add(job(1));
    await untilStarted(1);
    started[0].end({ pauseMs: 3600_000 });
    await vi.waitFor(async () => expect((await queue.size()).active).toBe(0), WAIT);
    await queue.add(job(2));
    await queue.add(job(3, { installation: 2 }));
    await untilStarted(2);
    expect(started[1]).toMatchObject({ installation: 2 });
  });

  test.each(["pauseMs", "delayMs"])(
    "a rate limit (%s) uses up none of a job's retries, however often",
    async (wait) => {
      const { queue, started, untilStarted, untilSize } = await start([10]);
      await queue.add(job(1));
      const results = [...Array(4).fill({ [wait]: 20 }), "retry", { [wait]: 20 }, "retry"];
      for (const [index, result] of results.entries()) {
        await untilStarted(index + 1);
        started[index].end(result);
      }
      await untilSize({ waiting: 0, active: 0 });
      expect(started).toHaveLength(results.length);
    },
  );

  test("a short pause does not end a longer one", async () => {
    const { queue, started, untilStarted, untilSize } = await start();
    await addBacklog(queue, 2);
    await untilStarted(2);
    started[0].end({ pauseMs: 3600_000 });
    await untilSize({ waiting: 1, active: 1 });
    started[1].end({ pauseMs: 10 });
    // Another installation's longer pause shows that the short one is over.
    await queue.add(job(3, { installation: 2 }));
    await untilStarted(3);
    started[2].end({ pauseMs: 300 });
    await untilStarted(4);
    expect(started.map(({ installation }) => installation)).toEqual([1, 1, 2, 2]);
  });

  test("a delayed job holds back no other, and a new event does not wait for it", async () => {
    const { queue, started, untilStarted } = await start();
    await queue.add(job(1));
    await untilStarted(1);
    started[0].end({ delayMs: 3600_000 });
    await vi.waitFor(async () => expect((await queue.size()).active).toBe(0), WAIT);
    await queue.add(job(2));
    await queue.add(job(1, { head: "b" }));
    await untilStarted(3);
    expect(started.map(({ number, head }) => number + head).sort()).toEqual(["1a", "1b", "2a"]);
  });

  test("an event that arrives during a limited job is not lost to that job's second run", async () => {
    const { queue, started, untilStarted, untilSize } = await start();
    await queue.add(job(1));
    await untilStarted(1);
    await queue.add(job(1, { head: "b" }));
    started[0].end({ pauseMs: 20 });
    await vi.waitFor(() => {
      for (const { end } of started) end("done");
      expect(started.at(-1).head).toBe("b");
    }, WAIT);
    await untilSize({ waiting: 0, active: 0 });
  });
}
