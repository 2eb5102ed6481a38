import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { NO_FINDINGS, verdictOf } from "../../src/run/rules/change-proof.ts";
import { nearestTests } from "../../src/run/rules/nearest-tests.ts";
import { sourceHunks } from "../../src/run/rules/source-hunks.ts";

const text = (...lines) => `${lines.join("\n")}\n`;
const linesOf = (path, before, after) => sourceHunks({ path, before, after }).map(({ line }) => line);

describe("the hunks of an edit", () => {
  it("are named by their first changed line, and each is undone alone", () => {
    const hunks = sourceHunks({
      path: "a.js",
      before: text("a();", "b();", "c();"),
      after: text("A();", "b();", "", "C();"),
    });
    expect(hunks.map(({ line, undo }) => [line, undo()])).toEqual([
      [1, text("a();", "b();", "", "C();")],
      [4, text("A();", "b();", "c();")],
    ]);
  });

  it("name a removal by the line that follows it", () => {
    expect(linesOf("a.js", text("a();", "b();", "c();"), text("a();", "c();"))).toEqual([2]);
    expect(linesOf("a.js", text("a();", "b();"), text("a();"))).toEqual([1]);
  });

  it("keep together what cannot be undone in halves", () => {
    const after = text("try {", "a();", "b();", "} catch {", "c();", "}", "d();", "e();");
    expect(linesOf("a.js", text("a();", "b();", "d();"), after)).toEqual([1, 8]);
  });

  it.each([
    ["a.js", "f(a, b); // Old\n", "// New\nf(\n  a,\n  b\n);\n"],
    ["a.py", 'def f():\n    """Old."""\n    return 1\n', 'def f():\n    """New."""\n    return 1  # One\n'],
    ["a.php", "<?php\n// Old\nf($a,$b);\n", "<?php\n// New\nf($a, $b);\n"],
    ["a.rs", "fn f() {}\n", "fn f() {}\n#[test]\nfn it_works() {\n    f();\n}\n"],
    ["a.d.ts", "type A = 1;\n", "type A = 2;\n"],
  ])("leave out comments, layout, tests and types in %s", (path, before, after) => {
    expect(linesOf(path, before, after)).toEqual([]);
  });

  it.each([
    ["a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"],
    ["a.js", 'f("a b");\n', 'f("ab");\n'],
    ["a.rs", "const A: u8 = B\n    * 2;\n", "const A: u8 = B\n    * 3;\n"],
  ])("keep code that looks like layout or a comment in %s", (path, before, after) => {
    expect(linesOf(path, before, after)).toHaveLength(1);
  });

  it("give back the old text when the only one is undone", () => {
    const file = fc
      .array(fc.constantFrom("a();", "b();", "if (c) {", "}", ""), { minLength: 1 })
      .map((lines) => text(...lines));
    let seen = 0;
    const property = fc.property(file, fc.nat(), file, (before, at, inserted) => {
      const lines = before.split(/(?<=\n)/);
      const after = lines.toSpliced(at % lines.length, 1, `x();\n${inserted}y();\n`).join("");
      const hunks = sourceHunks({ path: "a.unknown", before, after });
      if (hunks.length !== 1) return;
      seen++;
      expect(hunks[0].undo().replace(/\s/g, "")).toBe(before.replace(/\s/g, ""));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
    expect(seen).toBeGreaterThan(100);
  });
});

it("takes for nearest the changed tests, those named after the file, and those beside it", () => {
  const all = ["test/cart.test.js", "test/tax.test.js", "test/user.test.js", "src/tax/rates.test.js"];
  expect(nearestTests("src/tax/index.js", ["test/cart.test.js", "README.md"], all)).toEqual([all[0], all[1], all[3]]);
});

it.each([
  [{ fail_to_pass: ["a"] }, true, "proven"],
  [{ fail_to_pass: ["a"], removed: ["b"], flaky: ["c"], old_failures: ["d"] }, true, "proven"],
  [{}, true, "unproven"],
  [{ fail_to_pass: ["a"], obstacle: "Out of time." }, true, "unproven"],
  [{ fail_to_pass: ["a"], failing: ["b"] }, true, "broken"],
  [{ fail_to_pass: ["a"], skipped: ["b"] }, true, "broken"],
  [{ missing: ["b"] }, true, "broken"],
  [{ skipped: ["b"] }, false, "not_needed"],
  [{ failing: ["b"] }, false, "broken"],
])("with %j and changed source %s, the verdict is %s", (found, changesSource, verdict) => {
  expect(verdictOf({ ...NO_FINDINGS, ...found }, changesSource).verdict).toBe(verdict);
});
