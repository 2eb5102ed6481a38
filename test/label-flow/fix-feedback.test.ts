import { expect, test } from "vitest";
import { logExcerpt } from "../../src/label-flow/check-output.ts";
import { code, SECRET, startLoop } from "./loop.ts";

const { setUp } = await startLoop();

function opened() {
  const fixture = setUp([]);
  const pr = fixture.repo.openPull("carol", { "src/a.sh": code("b") }, { title: "Add a" });
  const ask = () => {
    pr.label("alice", "swarm:fix");
    return fixture.authorise(pr);
  };
  return { ...fixture, pr, ask };
}

test("a log's excerpt is the failed step, without times, colours, variables or credentials", () => {
  const log = [
    "##[group]Run actions/checkout@v7",
    "##[endgroup]",
    "Fetching the repository",
    "##[group]Run npm test",
    "env:",
    "  REGION: north",
    "##[endgroup]",
    "10%\r100%",
    "\u001b[31mFAIL\u001b[0m expected <b>\u200b",
    `using ${SECRET}`,
    "connecting to postgres://app:hunter22@db/shop with DB_PASSWORD=hunter2222",
    "##[error]Process completed with exit code 1.",
    "Post job cleanup.",
    "Removing credentials",
  ];
  expect(logExcerpt(log.map((line) => `2026-01-02T03:04:05.1234567Z ${line}\r\n`).join("")).split("\n")).toEqual([
    "Run npm test",
    "100%",
    "FAIL expected <b>",
    "[a line that held a secret was removed]",
    "connecting to postgres://app:[redacted]@db/shop with DB_PASSWORD=[redacted]",
    "Error: Process completed with exit code 1.",
  ]);
});

test("of a log of many megabytes, a fix gets the failure in the middle and the end", async () => {
  const { repo, pr, ask } = opened();
  const passing = (count) => Array.from({ length: count }, (_, at) => `ok ${at} - a test that passes`);
  const end = ["# fail 1", "##[error]Process completed with exit code 1."];
  repo.actions.failJob(pr.head, "test", [...passing(90_000), "not ok - prints a", "got b", ...passing(5000), ...end]);
  const { body } = (await ask()).request;
  expect(body).toMatch(/not ok - prints a\ngot b\n.*\[lines left out\].*# fail 1\nError: Process completed/s);
  expect(body.length).toBeLessThan(7000);
});

test("an expired log is no error, and the annotations are still read", async () => {
  const { repo, pr, ask } = opened();
  const annotations = [
    { path: "src/a.sh", start_line: 1, annotation_level: "failure", message: "Quote this." },
    { path: ".github", start_line: 1, annotation_level: "warning", message: "An old runner." },
  ];
  repo.actions.failJob(pr.head, "lint", ["##[error]Gone by now"], { annotations, expired: true });
  const { body } = (await ask()).request;
  expect(body).toMatch(/The check "lint" failed\..*untrusted.*Annotations of "lint":\nsrc\/a.sh:1: Quote this\.$/s);
});

test("a moved base is a reason to run, and the request names that branch", async () => {
  const { repo, pr, ask } = opened();
  expect(await ask()).toBeUndefined();
  const tip = repo.push("bob", { "b.txt": "b\n" });
  expect(await ask()).toMatchObject({ start: pr.head, baseBranch: { name: "main", tip }, request: { body: "" } });
});

test("threads on one line get names of their own, and a reader's thread gets none", async () => {
  const { pr, ask } = opened();
  for (const who of ["bob", "alice", "rita"])
    pr.reviewComment(who, { comments: [{ path: "src/a.sh", line: 1, body: "Why?" }] });
  const { threads, request } = await ask();
  expect(threads.map(({ name }) => name)).toEqual(["src/a.sh:1", "src/a.sh:1 (2)"]);
  expect(request.body).toContain("alice on src/a.sh:1 (2):\nWhy?");
});
