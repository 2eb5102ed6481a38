import { describe, expect, it } from "vitest";
import { assess, change, file } from "./changes.ts";

const release = file("package.json", '-  "version": "1.0.0",', '+  "version": "1.1.0",');

describe("risk.signals", () => {
  it("lowers a signal, and the score and the reason follow", () => {
    expect(assess([release], "risk: { signals: { release: team } }")).toMatchObject({
      recipe: "team",
      reasons: ["The release signal asks for team: package.json changes the project's version."],
      risk: { level: "medium", signals: [{ id: "release", recipe: "team" }] },
    });
  });

  it("raises a signal that asks for nothing by default", () => {
    expect(assess([file("Dockerfile")], "risk: { signals: { ci-infra: team } }").recipe).toBe("team");
  });

  it("keeps the finding of a signal that is moved to pair", () => {
    const { recipe, risk } = assess([release], "risk: { signals: { release: pair } }");
    expect([recipe, risk.signals.map(({ id }) => id)]).toEqual(["pair", ["release"]]);
  });

  it("silences a signal in the diff and in the title", () => {
    const { risk } = assess(
      change([release], { title: "chore(release): 1.1.0" }),
      "risk: { signals: { release: off } }",
    );
    expect(risk).toMatchObject({ level: "low", signals: [] });
  });

  it("leaves labels, rules and safeguards in force", () => {
    const config = "risk: { signals: { release: off, ci-infra: off }, rules: [{ paths: billing/, recipe: full }] }";
    expect(assess(change([release], { labels: ["release"] }), config).recipe).toBe("full");
    expect(assess([file("billing/a.ts")], config).recipe).toBe("full");
    expect(assess([file(".github/workflows/swarm.yml")], config).recipe).toBe("full");
  });

  it.each(["{ relase: team }", "{ release: huge }", "{ history: full }"])("refuses %s", (signals) => {
    expect(() => assess([release], `risk: { signals: ${signals} }`)).toThrow(/risk\.signals/);
  });
});
