import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchRepository } from "../support/scratch.ts";

const HEAD = 'const { test } = require("node:test");\nconst assert = require("assert");\n';
const testOf = (name, call, value, how = "test") =>
  `${how}("${name}", () => assert.strictEqual(require("../src/shop.js").${call}, ${value}));\n`;
const shop = ({ tax = 1, ship = 5, round = 0 } = {}) =>
  [
    `exports.tax = () => ${tax};`,
    "exports.id = 1;",
    `exports.ship = () => ${ship};`,
    "exports.name = 2;",
    `exports.round = () => ${round};\n`,
  ].join("\n");
const SHIPS = HEAD + testOf("ships", "ship()", 5);
const TAXES = HEAD + testOf("taxes", "tax()", 2);

/** Commits `base` and then `change`. The suite counts how often it is run whole. */
function changed(change, { base = {}, verify = {} } = {}) {
  const repository = scratchRepository();
  const counter = join(dirname(repository.root), "suite-runs");
  const commands = {
    test: `echo >> ${counter}; node --test test/*.test.js`,
    test_files: "node --test {files}",
    ...verify,
  };
  const config = JSON.stringify({ run: { sandbox: "off", verify: commands } });
  repository.commit("Base", {
    ".github/swarm.yml": config,
    "src/shop.js": shop(),
    "test/ship.test.js": SHIPS,
    ...base,
  });
  repository.commit("Change", change);
  const run = (...flags) => repository.swarmgate(["verify", ...flags]);
  const proof = (...flags) => {
    const { stdout, stderr, status } = run("--json", ...flags);
    expect(stdout, stderr).not.toBe("");
    return { ...JSON.parse(stdout), status };
  };
  return {
    ...repository,
    run,
    proof,
    suiteRuns: () => (existsSync(counter) ? readFileSync(counter, "utf8").length : 0),
  };
}

describe("swarmgate verify", () => {
  it("proves a tested change, names the hunk that no test notices, and leaves the checkout alone", () => {
    const project = changed({
      "src/shop.js": `// The shop.\n\n${shop({ round: 1 }).replace("=> 1;\nexports.id", "=> 2;\nexports.id")}`,
      "test/tax.test.js": TAXES,
    });
    project.write({ "notes.txt": "Mine\n" });
    expect(project.proof()).toMatchObject({
      status: 0,
      verdict: "proven",
      fail_to_pass: ["test/tax.test.js > taxes"],
      cannot_load: [],
      untested: [{ file: "src/shop.js", line: 7 }],
      undecided: [],
      tested: 1,
    });
    expect(project.suiteRuns()).toBe(2);
    expect(project.git("status", "--porcelain")).toBe("?? notes.txt");
    const { stdout, stderr } = project.run("--base", "HEAD~");
    expect(stdout).toMatch(/^Proven\. 1 test fails without this change.*undone:\n {2}src\/shop\.js:7\n/s);
    expect(stderr).toContain("Undoing src/shop.js:7");
  });

  it("asks the other tests before it calls a hunk untested", () => {
    const far = `${HEAD}test("rounds", () => assert.ok(require("../src/shop.js").round() < 9));\n`;
    const project = changed(
      { "src/shop.js": shop({ tax: 2 }), "test/tax.test.js": TAXES },
      { base: { "src/shop.js": shop({ round: 9 }), "test/far.test.js": far } },
    );
    expect(project.proof()).toMatchObject({
      untested: [],
      tested: 2,
      fail_to_pass: ["test/tax.test.js > taxes", "test/far.test.js > rounds"],
    });
  });

  it("finds a change unproven if its tests pass without it", () => {
    const project = changed({
      "src/shop.js": shop({ round: 1 }),
      "test/tax.test.js": HEAD + testOf("taxes", "tax()", 1),
    });
    expect(project.proof()).toMatchObject({ status: 0, verdict: "unproven", fail_to_pass: [] });
  });

  it("says which tests only cannot load, and leaves a hunk undecided that only breaks loading", () => {
    const tests = `${HEAD}const gift = require("../src/gift.js");\ntest("wraps", () => assert.ok(gift));\n`;
    expect(changed({ "src/gift.js": "module.exports = 1;\n", "test/gift.test.js": tests }).proof()).toMatchObject({
      verdict: "proven",
      fail_to_pass: ["test/gift.test.js > wraps"],
      cannot_load: ["test/gift.test.js > wraps"],
      undecided: [{ file: "src/gift.js", line: 1, reason: "build" }],
      tested: 0,
    });
  });

  it.each([
    ["failing", { "src/shop.js": shop({ ship: 6 }) }],
    [
      "skipped",
      { "src/shop.js": shop({ ship: 6 }), "test/ship.test.js": HEAD + testOf("ships", "ship()", 5, "test.skip") },
    ],
    ["missing", { "src/shop.js": `process.exit(0);\n${shop()}` }],
  ])("exits 1 and names a test that is now %s", (list, change) => {
    expect(changed(change).proof()).toMatchObject({
      status: 1,
      verdict: "broken",
      [list]: ["test/ship.test.js > ships"],
    });
  });

  it("lists a test that the change removes, and one that failed before, without calling it broken", () => {
    const base = {
      "test/old.test.js": HEAD + testOf("is old", "round()", 7),
      "test/ship.test.js": SHIPS + testOf("rounds", "round()", 0),
    };
    expect(changed({ "src/shop.js": shop({ round: 1 }), "test/ship.test.js": SHIPS }, { base }).proof()).toMatchObject({
      status: 0,
      removed: ["test/ship.test.js > rounds"],
      old_failures: ["test/old.test.js > is old"],
    });
  });

  it("names a flaky test, and does not blame the change", () => {
    const once = 'const mark = require("path").join(process.env.HOME, "seen");\nconst fs = require("fs");\n';
    const flaky = `${HEAD}${once}test("flakes", () => { const seen = fs.existsSync(mark); fs.writeFileSync(mark, ""); assert.ok(seen); });\n`;
    const project = changed(
      { "src/shop.js": shop({ tax: 2 }), "test/tax.test.js": TAXES },
      { base: { "test/flaky.test.js": flaky } },
    );
    expect(project.proof()).toMatchObject({ verdict: "proven", flaky: ["test/flaky.test.js > flakes"], failing: [] });
  });

  it("needs three runs of the suite for the first two answers if it cannot run single files", () => {
    const project = changed(
      { "src/shop.js": shop({ tax: 2 }), "test/tax.test.js": TAXES },
      { verify: { test_files: undefined } },
    );
    expect(project.proof()).toMatchObject({ verdict: "proven", tested: 1 });
    // Undoing the only hunk gives the files of the third run, whose result is remembered.
    expect(project.suiteRuns()).toBe(3);
  });

  it("goes by exit codes where no tests are reported, and says so", () => {
    const check = 'process.exit(require("../src/shop.js").tax() === 2 ? 0 : 1);\n';
    const verify = { test: "node test/check.js", test_files: undefined };
    const project = changed(
      { "src/shop.js": shop({ tax: 2, round: 1 }), "test/check.js": check },
      { base: { "test/check.js": "" }, verify },
    );
    expect(project.proof()).toMatchObject({
      verdict: "proven",
      evidence: "exit_code",
      tested: 1,
      untested: [{ line: 5 }],
    });
  });

  it("is not needed for docs or comments, and runs nothing for docs", () => {
    const docs = changed({ "README.md": "More\n" });
    expect([docs.proof().verdict, docs.suiteRuns()]).toEqual(["not_needed", 0]);
    expect(changed({ "src/shop.js": `// The shop.\n${shop()}` }).proof().verdict).toBe("not_needed");
  });

  const TRIVIAL = `${HEAD}test("holds", () => assert.ok(true));\n`;
  const IMPORTS = JSON.stringify({ imports: { "#five": "./src/five.js" } });
  it.each([
    [
      "a test file that loads on neither commit",
      { "test/new.test.js": TRIVIAL },
      { "test/old.test.js": 'require("./gone.js");\n' },
    ],
    [
      "new data outside the tests",
      { "rates/x.json": "1", "test/new.test.js": `${HEAD}test("reads", () => require("../rates/x.json"));\n` },
      {},
    ],
    [
      "a manifest that no longer fits the base's code",
      { "package.json": "{}", "test/ship.test.js": `${SHIPS}// Tidied.\n` },
      { "package.json": IMPORTS, "src/five.js": "", "src/shop.js": `require("#five");\n${shop()}` },
    ],
  ])("takes no proof from %s", (_name, change, base) => {
    const project = changed(
      { "src/shop.js": shop({ round: 1 }), ...change },
      { base, verify: { test_files: undefined } },
    );
    expect(project.proof()).toMatchObject({ verdict: "unproven", fail_to_pass: [] });
  });

  it("proves the repair of a module that could not load", () => {
    const base = {
      "src/shop.js": `throw new Error();\n${shop()}`,
      "test/ship.test.js": `require("../src/shop.js");\n${SHIPS}`,
    };
    expect(changed({ "src/shop.js": shop() }, { base }).proof()).toMatchObject({
      verdict: "proven",
      cannot_load: ["test/ship.test.js > ships"],
    });
  });

  it("counts a test as removed with the file that it was made from", () => {
    const cases = `${HEAD}for (const name of require("fs").readdirSync("test/fixtures")) test(name, () => {});\n`;
    const base = { "test/cases.test.js": cases, "test/fixtures/legacy.txt": "1", "test/fixtures/modern.txt": "2" };
    const project = changed({ "src/shop.js": shop({ round: 1 }) }, { base });
    project.git("rm", "test/fixtures/legacy.txt");
    project.git("commit", "--amend", "--no-edit");
    expect(project.proof()).toMatchObject({ status: 0, missing: [], removed: ["test/cases.test.js > legacy.txt"] });
  });

  it("names the tests that a change to the test script drops", () => {
    const script = (files) => ({ "package.json": JSON.stringify({ scripts: { test: `node --test ${files}` } }) });
    const base = { ...script("test/*.test.js"), "test/new.test.js": TRIVIAL };
    expect(changed(script("test/new.test.js"), { base, verify: { test: "npm test" } }).proof()).toMatchObject({
      verdict: "not_needed",
      missing: ["test/ship.test.js > ships"],
    });
  });

  it("stops at the time limit, and proves nothing", () => {
    const project = changed({ "src/shop.js": shop({ tax: 2 }) }, { verify: { test: "sleep 600" } });
    expect(project.proof("--time-limit", "0.01")).toMatchObject({
      status: 0,
      verdict: "unproven",
      reason: expect.stringMatching(/time limit/),
    });
  });

  it("says what is wrong if no test can run", () => {
    const project = changed({ "src/shop.js": shop({ tax: 2 }) }, { verify: { test: "no-such-program" } });
    expect(project.run()).toMatchObject({ status: 2, stderr: expect.stringContaining("A program is missing") });
    expect(project.run("--time-limit", "soon")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("minutes"),
    });
  });
});
