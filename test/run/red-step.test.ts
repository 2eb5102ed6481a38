import { describe, expect, it } from "vitest";
import { code, finds, HONEST_PAIR, honestTeam, plans, project, task, testOf, VERIFY, writesCode } from "./project.ts";

const named = (name: string) => ({ "src/old.js": `const ${name} = "old";\nmodule.exports = () => ${name};\n` });

describe("is not met", () => {
  it("by a test that does not parse, or by breaking working code", async () => {
    const { start, calls } = project([
      { when: { wave: "T", attempt: 1 }, write: { "test/a.test.js": "assert(1 +);\n" } },
      { when: { wave: "T", attempt: 2 }, write: { "test/a.test.js": testOf("old"), "src/old.js": code("broken") } },
      { when: { wave: "T" }, write: { "test/a.test.js": testOf("a"), "src/old.js": code("old") } },
      writesCode("a"),
    ]);
    expect(await start()).toMatchObject({ status: "completed", changed: ["src/a.js", "test/a.test.js"] });
    expect(calls()[1].prompt).toContain("fail because of a syntax error");
    expect(calls()[2].prompt).toContain("fail only because of the edits to src/old.js");
  });

  it("by another task's red tests", async () => {
    const { start } = project(
      [{ when: { title: "test b" }, write: { "test/b.test.js": testOf("old") } }, ...honestTeam("a", "b")],
      {
        run: { mode: "sequential", verify: { test: VERIFY.test } },
      },
    );
    expect(await start("team")).toMatchObject({ status: "failed", reason: expect.stringContaining("already pass") });
  });
});

describe("is skipped", () => {
  it("for docs, until a later role changes behaviour; then a person decides", async () => {
    const { start } = project([
      finds({ role: "reviewer", call: 1 }, "a.md"),
      writesCode("a", { title: "Address the findings" }),
      { when: { wave: "I" }, write: { "a.md": "# A\n" } },
    ]);
    const blocked = await start();
    expect(blocked).toMatchObject({ status: "blocked", red: "asked" });
    const run = await blocked.resume();
    expect(run.status).toBe("completed");
    expect(run.summary).toContain("a person let the run go on without one");
  });

  it("for a refactor, whose tests may pass from the start", async () => {
    const { start } = project(
      [
        plans([task("pin", "test", ["test/pin.test.js"]), task("tidy", "refactor", ["src/old.js"], ["pin"])]),
        { when: { wave: "T" }, write: { "test/pin.test.js": testOf("old") } },
        { when: { wave: "R" }, write: named("result") },
      ],
      { files: named("x") },
    );
    const run = await start("team");
    expect(run).toMatchObject({ status: "completed", kind: "refactor" });
    expect(run.waves[0].verification.tests).toBe("skipped");
  });

  it("for a plan of tests alone, which must pass", async () => {
    const writes = (attempt: number, value: string) => ({
      when: { wave: "T", attempt },
      write: { "test/more.test.js": testOf("old", value) },
    });
    const { start, calls } = project([
      plans([task("cover", "test", ["test/more.test.js"])]),
      writes(1, "x"),
      writes(2, "old"),
    ]);
    expect(await start("team")).toMatchObject({ status: "completed", kind: "tests", changed: ["test/more.test.js"] });
    expect(calls({ wave: "T" })).toHaveLength(2);
  });
});

it("is made up for when a plan has no test task", async () => {
  const { start, roles } = project([plans([task("build", "logic", ["src/a.js"])]), ...HONEST_PAIR]);
  const run = await start("team");
  expect(roles()).toEqual(["planner", "implementer", "tester", "reviewer", "architect"]);
  expect(run).toMatchObject({ red: "seen", remarks: [expect.stringContaining("written after the code")] });
});

describe("honest work completes", () => {
  it("in a suite that is one file, which the test command names", async () => {
    const suite = (name: string) => `require("assert").strictEqual(require("./src/${name}.js")(), "${name}");\n`;
    const { start } = project(
      [{ when: { wave: "T" }, write: { "test.js": suite("old") + suite("a") } }, writesCode("a")],
      {
        files: { "test.js": suite("old") },
        run: { verify: { test: "node test.js" } },
      },
    );
    expect(await start()).toMatchObject({ status: "completed", red: "seen", changedTests: [] });
  });

  it("where tests read what the build makes", async () => {
    const script = honestTeam("a", "b").map((entry) => JSON.parse(JSON.stringify(entry).replace("../src/", "../out/")));
    const { start, calls } = project(script, {
      files: { ".gitignore": "out/\n" },
      run: { verify: { ...VERIFY, build: "rm -rf out && cp -r src out" } },
    });
    expect(await start("team")).toMatchObject({ status: "completed", remarks: [] });
    expect(calls({ attempt: 2 })).toEqual([]);
  });

  it("with odd paths, test data, CRLF against the attributes, and what setup leaves", async () => {
    const [test, source] = ["test/it's $(é) [id].test.js", "src/-a b.js"];
    const { start, calls, write, git } = project(
      [
        plans([task("t", "test", [test, "test/rows.sql"]), task("b", "logic", [`./${source}`], ["t"])]),
        { when: { wave: "T" }, write: { [test]: testOf("-a b"), "test/rows.sql": "select 1;\n" } },
        { when: { wave: "I" }, write: { [source]: code("-a b") }, claims: [`$FOLDER/${source}`, "src/"] },
      ],
      { files: { "notes.txt": "one\r\ntwo\r\n" }, run: { setup: "mkdir -p deps && touch deps/x && touch notes.txt" } },
    );
    write({ ".gitattributes": "* text eol=lf\n" });
    git("add", ".gitattributes");
    git("commit", "-m", "Ask for LF");
    expect(await start("team")).toMatchObject({ status: "completed", changed: [source, test, "test/rows.sql"] });
    expect(calls({ attempt: 2 })).toEqual([]);
  });

  it("beside a test that was failing before, and the summary does not call the suite green", async () => {
    const { start } = project(HONEST_PAIR, { files: { "test/z.test.js": testOf("old", "broken") } });
    const run = await start();
    expect(run.status).toBe("completed");
    expect(run.summary).toContain("On the final commit: selected tests passed, the whole suite still fails.");
  });
});
