import { execa } from "execa";
import { expect, test } from "vitest";
import { gate, plan } from "../../src/index.ts";
import { built } from "../support/build.ts";
import { startFixture } from "../support/github/fixture.ts";
import { scratch } from "../support/scratch.ts";

const { github, setUp } = await startFixture();
const DIFF = "--- a/notes/a.ts\n+++ b/notes/a.ts\n@@ -1 +1 @@\n-old\n+new\n";
const CONFIG = "risk:\n  rules:\n    - { paths: [notes/], recipe: team, reason: Notes are law. }\n";
const refusal = (text) => ({ name: "InputError", message: expect.stringContaining(text) });

test.each([
  ["a diff", { diff: DIFF }, ["--diff", "change.diff"]],
  ["an issue", {}, []],
])("plan gives the command line's JSON for %s", async (_name, input, flags) => {
  const { write, swarmgate } = scratch();
  const [title, body, label] = ["Speed up the notes", "Latency is high.", "persona:designer"];
  write({ ".github/swarm.yml": CONFIG, "change.diff": DIFF, "body.md": body });
  const { stdout } = swarmgate([
    "plan",
    ...flags,
    "--title",
    title,
    "--body-file",
    "body.md",
    "--label",
    label,
    "--json",
  ]);
  expect(await plan({ ...input, title, body, labels: [label], config: CONFIG })).toStrictEqual(JSON.parse(stdout));
});

test("a config applies to its own call only, also as Windows saves it", async () => {
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const clean = await plan({ diff: DIFF, config: CONFIG });
  expect(await plan({ diff: saved(DIFF), config: saved(CONFIG), body: null })).toEqual(clean);
  expect([clean.recipe, (await plan({ diff: DIFF })).recipe]).toEqual(["team", "pair"]);
});

test("a config that names rosters routes among the built-in personas, and still guards those rosters", async () => {
  const { recipe, route } = await plan({ diff: DIFF, labels: ["persona:designer"], config: "personas: [notes]" });
  expect([recipe, route.persona]).toEqual(["full", "designer"]);
});

test.each([
  ["nothing to plan", {}, "needs a diff or a title"],
  ["no argument", undefined, "expected object"],
  ["an empty diff", { diff: "", title: "Fix it" }, "The diff is empty"],
  ["a misspelt key", { diff: DIFF, label: ["security"] }, '"label"'],
  ["labels as GitHub's objects", { diff: DIFF, labels: [{ name: "security" }] }, "plan() labels 0"],
  ["a broken config", { diff: DIFF, config: "comment: never\n" }, ".github/swarm.yml:1"],
  ["a long body", { diff: DIFF, body: "a".repeat(256_001) }, "the limit is 256 kB"],
])("plan refuses %s", (_name, input, message) => expect(plan(input)).rejects.toMatchObject(refusal(message)));

test("plan refuses a diff past the limit", () =>
  expect(plan({ diff: "a".repeat(50_000_001) })).rejects.toMatchObject(refusal("limit of 50 MB")));

function opened() {
  const { repo } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  return { pr, input: { repository: repo.fullName, number: 1, token: repo.userToken("bob"), apiUrl: github.url } };
}

test("gate gives the command line's JSON, and never writes", async () => {
  const { pr, input } = opened();
  github.requests.length = 0;
  expect((await gate(input)).state).toBe("pending");
  pr.approve("bob");
  const { stdout } = await execa(process.execPath, [built("cli"), "gate", "--pr", `${input.repository}#1`, "--json"], {
    env: { GITHUB_API_URL: github.url, GITHUB_TOKEN: input.token },
    extendEnv: false,
  });
  expect(await gate(input)).toStrictEqual({ ...JSON.parse(stdout), state: "success" });
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
});

test.each([
  [{ number: 99 }, "There is no pull request"],
  [{ number: 1.5 }, "gate() number"],
  [{ repository: "shop" }, "OWNER/REPO"],
  [{ token: " " }, "gate() token"],
  [{ token: "expired" }, "GitHub does not accept `token`"],
  [{ token: "two\nlines" }, "`token` holds a space"],
])("gate refuses %j", (wrong, message) =>
  expect(gate({ ...opened().input, ...wrong })).rejects.toMatchObject(refusal(message)),
);
