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

  test("a quiet installation does not wait for a busy one's backlog, nor an event for a sweep", async () => {
    const { queue, started, untilStarted } = await start();
    for (const installation of [1, 2]) {
      for (let number = 0; number < 100; number++)
        await queue.add(job(number, { installation, background: installation === 2 }));
    }
    await untilStarted(CONCURRENCY);
    await queue.add(job(1000, { installation: 3 }));
    await queue.add(job(1000, { installation: 2 }));
    for (let ended = 0; ended < CONCURRENCY; ended++) {
      started[ended].end("done");
      await untilStarted(CONCURRENCY + ended + 1);
    }
    expect(started.filter(({ number }) => number === 1000)).toHaveLength(2);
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

  test("a job that always hits a rate limit is given up", async () => {
    const { queue, started, untilStarted, untilSize } = await start([10]);
    await queue.add(job(1));
    for (const count of [1, 2]) {
      await untilStarted(count);
      started.at(-1).end({ pauseMs: 20 });
    }
    await queue.add(job(2));
    await untilStarted(3);
    started.at(-1).end("done");
    await untilSize({ waiting: 0, active: 0 });
    expect(started.map(({ number }) => number)).toEqual([1, 1, 2]);
  });

  test("a job that hit a rate limit runs again once it lifts", async () => {
    const { queue, started, untilStarted } = await start([10]);
    await queue.add(job(1));
    await untilStarted(1);
    started[0].end({ pauseMs: 50 });
    await untilStarted(2);
    expect(started[1].number).toBe(1);
  });
}
