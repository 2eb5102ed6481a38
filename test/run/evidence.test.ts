import { expect, it } from "vitest";
import { runJson } from "../../src/run/run-json.ts";
import { ADDS_A, nodeSuite } from "./node-suite.ts";

it("proves a fix test by test, in four turns and two runs of the suite", async () => {
  const { start, calls, suiteRuns } = nodeSuite(ADDS_A, { verify: { lint: "true lint" } });
  const run = await start();
  expect([calls().length, suiteRuns()]).toEqual([4, 2]);
  expect(runJson(run)).toMatchObject({
    status: "completed",
    task_kind: "behaviour",
    tests: { passed: 2, fail_to_pass: ["test/a.test.js > a works"], removed: [], failed_before: [], flaky: [] },
  });
  expect(run.summary).toMatch(/^Kind of task: behaviour\. These tests failed without the change and pass with it/);
  expect(run.summary).not.toContain("weaker");
  const { prompt } = calls({ wave: "I" })[0];
  expect(prompt).toMatch(/- test\/a.test.js > a works[\s\S]*Cannot find module[\s\S]*true lint/);
  expect(prompt).toMatch(/Leave the whole suite to Swarmgate.*\s+```sh\nnode --test test\/a.test.js/);
});
