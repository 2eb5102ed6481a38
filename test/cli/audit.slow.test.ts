import { execa } from "execa";
import { expect, test } from "vitest";
import { built } from "../support/build.ts";
import { startFixture } from "../support/github/fixture.ts";
import { scratch } from "../support/scratch.ts";

const { github, setUp } = await startFixture();

function twoMerges() {
  const { repo } = setUp();
  const approved = repo.openPull("alice", { "a.txt": "a\n" }, { title: "Grüße" });
  approved.approve("bob");
  approved.merge("alice");
  repo.openPull("alice", { "b.txt": "b\n" }, { title: ' =SUM(1,2) "x"\u001b[2J' }).merge("bob");
  return (flags = [], input = "") =>
    execa(process.execPath, [built("cli"), "audit", "--repo", repo.fullName, ...flags], {
      cwd: scratch().root,
      env: { GITHUB_API_URL: github.url, GITHUB_TOKEN: repo.userToken("bob") },
      extendEnv: false,
      reject: false,
      input,
    });
}

test("the report goes to standard output, progress to standard error, and a bypass exits 1", async () => {
  const { stdout, stderr, exitCode } = await twoMerges()();
  expect([exitCode, stderr]).toEqual([1, "[1/2] #2 bypassed\n[2/2] #1 approved"]);
  expect(stdout).toMatch(/^#2 bypassed[\s\S]*#1 approved[\s\S]*1 approved, 1 bypassed, 0 unknown[\s\S]*are today's/);
  expect(stdout).not.toContain("\u001b");
});

test("--config judges by a proposed config, and --json says so", async () => {
  const { stdout } = await twoMerges()(["--json", "--config", "-"], "\ufeffgate:\r\n  approvals: { pair: 2 }\r\n");
  expect(JSON.parse(stdout)).toMatchObject({
    config: "standard input",
    totals: { merged: 2, approved: 0, bypassed: 2, unknown: 0 },
    notes: expect.arrayContaining([expect.stringContaining("today's")]),
  });
});

test("a CSV cell stays text", async () => {
  const lines = (await twoMerges()(["--csv"])).stdout.split("\n");
  expect(lines).toEqual([
    expect.stringContaining('"number","title",'),
    expect.stringContaining(`"2","'=SUM(1,2) ""x""\\u{1b}[2J",`),
    expect.stringMatching(/^"1","Grüße",.*"approved",.*today's permissions and teams"$/),
  ]);
});

test.each([
  [["--since", "last week"], "Give a day such as"],
  [["--since", "2026-02-30"], "Give a day such as"],
  [["--since", "2999-01-01"], "in the future"],
  [["--config", "missing.yml"], "missing.yml: There is no such file"],
  [["--config", "-"], "standard input:2"],
  [["--json", "--csv"], "cannot be used with"],
  [["--repo", "shop"], "Write it as OWNER/REPO"],
  [["--repo", "nobody/nothing"], "There is no repository nobody/nothing"],
])("%j exits 2 with advice", async (flags, advice) => {
  const result = await twoMerges()(flags, "version: 1\ncoment: off\n");
  expect(result).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining(advice) });
});
