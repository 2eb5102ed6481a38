import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { added, assess, change, file, renamed, unread } from "./changes.ts";

const typo = file("README.md");
const auth = file("src/auth/session.ts", "+verifyToken(token);");

describe("assessRisk", () => {
  it("finds nothing in a typo", () => {
    expect(assess([typo])).toEqual({
      recipe: "pair",
      reasons: ["Nothing here asks for more than pair."],
      risk: { score: 0, level: "low", signals: [] },
    });
  });

  it("gives the decisive reason and the most important signal first", () => {
    const { reasons, risk } = assess([file("package.json", '+"left": "1.0.0"'), added("src/list.ts", 500), auth]);
    expect(reasons[0]).toBe("The security signal asks for full: src/auth/session.ts changes token checks.");
    expect(risk.signals.map(({ id }) => id)).toEqual(["security", "size", "dependencies", "missing-tests"]);
  });

  it("scores a larger change higher", () => {
    const scores = [1, 30, 300, 600, 1200].map((lines) => assess([added("src/list.ts", lines)]).risk.score);
    expect(scores).toEqual([...new Set(scores)].sort((a, b) => a - b));
  });

  it("is full when the file list was cut short", () => {
    expect(assess(change([typo], { truncated: true })).recipe).toBe("full");
  });

  it.each([
    ["src/list.ts", "team"],
    ["lib/native.so", "team"],
    ["test/files/sample.xz", "team"],
    ["docs/screen.png", "pair"],
    ["package-lock.json", "pair"],
  ])("takes unknown lines in %s as %s", (path, recipe) => {
    expect(assess([unread(path)]).recipe).toBe(recipe);
  });

  it("keeps level and recipe in step, never drops for one more label, and quotes the diff only as evidence", () => {
    const paths = fc.constantFrom("src/a.ts", "src/auth/a.go", "test/a.js", "a.md", "migrations/1.sql", "package.json");
    const lines = fc.array(
      fc.constantFrom("+eval(ZZZ)", "-expect(ZZZ)", "+ZZZ as any", "-export const ZZZ = 1", "+ZZZ"),
    );
    const files = fc.array(fc.tuple(paths, lines).map(([path, diff]) => file(path, ...diff)));
    const bands = { pair: ["low", 0, 29], team: ["medium", 30, 59], full: ["high", 60, 100] };
    const property = fc.property(files, fc.constantFrom("swarm:pair", "swarm:team", "security"), (changed, label) => {
      const [plain, labelled] = [assess(changed), assess(change(changed, { labels: [label] }))];
      for (const { recipe, risk } of [plain, labelled]) {
        const [level, from, to] = bands[recipe];
        expect(risk.level).toBe(level);
        expect(risk.score).toBeGreaterThanOrEqual(from);
        expect(risk.score).toBeLessThanOrEqual(to);
      }
      expect(labelled.risk.score).toBeGreaterThanOrEqual(plain.risk.score);
      expect(JSON.stringify(plain, (key, value) => (key === "lines" ? [] : value))).not.toContain("ZZZ");
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("a label", () => {
  it.each([
    ["Swarm : Team", "team"],
    ["swarm:full", "full"],
    ["Breaking-Change", "team"],
    ["swarm:epic", "pair"],
  ])("%s asks for %s", (label, recipe) => {
    expect(assess(change([typo], { labels: [label] })).recipe).toBe(recipe);
  });

  it("is overruled when it asks for less, and a reason says so", () => {
    const { recipe, reasons } = assess(change([auth], { labels: ["swarm:pair"] }));
    expect(recipe).toBe("full");
    expect(reasons).toEqual([expect.stringContaining("security"), expect.stringContaining("swarm:pair was overruled")]);
  });

  it("raises the signal that it is named after", () => {
    expect(assess(change([typo], { labels: ["security"] })).risk.signals).toMatchObject([{ id: "security" }]);
  });

  it("means what the repository says", () => {
    const config = "labels: { full: 'Risk: High' }";
    expect(assess(change([typo], { labels: ["risk:high"] }), config).recipe).toBe("full");
    expect(assess(change([typo], { labels: ["security"] }), config).risk).toMatchObject({ level: "low", signals: [] });
  });
});

describe("the repository's config", () => {
  it("applies a rule to either name of a file, even an ignored one", () => {
    const config = "risk: { ignore: '**', rules: [{ paths: billing/, recipe: full, reason: Money moves here }] }";
    expect(assess([renamed("billing/a.ts", "src/a.ts")], config)).toMatchObject({
      recipe: "full",
      reasons: ["A repository rule asks for full on billing/a.ts: Money moves here."],
    });
  });

  it("ignores a file only if both its names are ignored", () => {
    const config = "risk: { ignore: demo/ }";
    expect(assess([added("demo/auth/a.ts", 900)], config).risk).toEqual({ score: 0, level: "low", signals: [] });
    expect(assess([renamed("src/auth/a.ts", "demo/a.ts")], config).recipe).toBe("full");
  });

  const hideAll = "{ risk: { ignore: '**' }, personas: [./team/, crew/catalog.json] }";

  it.each([
    file(".github/swarm.yml"),
    file(".github/Swarm.yaml"),
    file(".github/swarm/recipes/pair.yml"),
    file(".github/agents/a.agent.md"),
    file(".claude/agents/a.md"),
    file(".claude"),
    file("team/a/AGENT.md"),
    file("crew/prompts/a.md"),
    file(".github/swarm/action/action.yml"),
    file(".github/swarm/action/node_modules/swarmgate/bundle/action.mjs"),
    file(".github/workflows/swarm-run.yaml"),
    file(".github/workflows/a.yml", "   - uses: acme/Swarmgate@v1", "+    if: false"),
    file(".github/workflows/b.yml", "+name: swarm/integrator"),
    unread(".github/workflows/c.yml"),
    renamed(".github/swarm.yml", "old.yml"),
  ])("cannot hide Swarmgate's own $path", (changed) => {
    expect(assess([changed], hideAll)).toMatchObject({
      recipe: "full",
      reasons: [expect.stringContaining("own setup")],
    });
  });

  it("can hide their neighbours", () => {
    expect(assess([file(".github/workflows/ci.yml"), file("teammates/a.md")], hideAll).recipe).toBe("pair");
  });
});
