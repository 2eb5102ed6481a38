import { expect, test } from "vitest";
import { InProcessQueue } from "../../src/app/queue/in-process.ts";
import { job, manualWorker, queueContract } from "./queue-contract.ts";

queueContract(async (options) => new InProcessQueue(options));

test("closing finishes the events that wait, and drops what the next sweep will find again", async () => {
  const { work, started, untilStarted } = manualWorker();
  const queue = new InProcessQueue({ work, retryDelaysMs: [] });
  for (const number of [1, 2]) await queue.add(job(number));
  await queue.add(job(1, { head: "b" }));
  await queue.add(job(2, { head: "b", background: true }));
  await untilStarted(2);
  const closed = queue.close();
  for (const { end } of started) end("done");
  await untilStarted(3);
  started[2].end("done");
  await closed;
  expect(started.map(({ number, head }) => number + head)).toEqual(["1a", "2a", "1b"]);
});
