import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/config/config.ts";
import { reviewOrder } from "../../src/plan/review/order.ts";
import { assessRisk } from "../../src/plan/risk/assess.ts";
import { added, change, file } from "./risk/changes.ts";

function orderOf(files, { yaml = "", notable = [], ...rest } = {}) {
  const config = parseConfig(new Map([[".github/swarm.yml", yaml]]));
  const work = change(files, rest);
  return reviewOrder(work, config, assessRisk(work, config).risk, notable);
}

describe("the order of review", () => {
  it("has risky files first, then source, tests and docs, and what a tool wrote last", () => {
    const files = [
      added("src/__snapshots__/app.test.ts.snap", 90),
      added("package-lock.json", 80),
      added("docs/guide.md", 70),
      added("test/app.test.ts", 60),
      added("src/app.ts", 50),
      added("db/migrations/0002_tax.sql"),
    ];
    const paths = files.map(({ path }) => path);
    expect(orderOf(files)).toEqual([paths[5], paths[4], paths[3], paths[2], paths[0], paths[1]]);
  });

  it("takes source in a folder named snapshot for source", () => {
    expect(orderOf([added("docs/a.md"), added("src/snapshot/restore.cc")])[0]).toBe("src/snapshot/restore.cc");
  });

  it("counts a repository's rule and a file's history as risk, but not a title", () => {
    const files = [added("src/big.ts", 50), added("src/old.ts", 5), added("billing/tax.ts")];
    const yaml = "risk: { rules: [{ paths: [billing/], recipe: team }] }";
    expect(orderOf(files, { yaml, notable: ["src/old.ts"], title: "feat!: more" })).toEqual([
      "billing/tax.ts",
      "src/old.ts",
      "src/big.ts",
    ]);
  });

  it.each([
    ["go", "+func (s *Store) FeedExists(id int) (bool, error) {", "+ok, err := store.FeedExists(id)"],
    ["py", "+def feed_exists(id):", "+if feed_exists(id):"],
    ["ts", "+export const feedExists = (id) => true;", "+if (feedExists(id)) go();"],
    ["java", "+    public boolean feedExists(long id) {", "+if (store.feedExists(id)) {"],
  ])("puts a definition before its users in %s", (extension, definition, use) => {
    const files = [file(`a/user.${extension}`, use, use, use), file(`z/store.${extension}`, definition)];
    expect(orderOf(files)).toEqual([`z/store.${extension}`, `a/user.${extension}`]);
  });

  it("counts a function whose body changed as a definition", () => {
    const store = file("z/store.py", " def feed_exists(id):", "+    return False");
    expect(orderOf([file("a/user.py", "+feed_exists(1)", "+feed_exists(2)"), store])[0]).toBe("z/store.py");
  });

  it("lists each file once when files use each other", () => {
    const files = ["a", "b", "c"].map((name, n) =>
      file(`${name}.py`, `+def step_${n}():`, `+    step_${(n + 1) % 3}()`),
    );
    expect(orderOf(files).toSorted()).toEqual(["a.py", "b.py", "c.py"]);
  });
});
