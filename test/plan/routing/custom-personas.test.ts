import { describe, expect, it } from "vitest";
import { routingFor } from "./routing-for.ts";

const persona = (division, taskTypes, description = "x") =>
  `description: ${description}\ndivision: ${division}\ntask_types: [${taskTypes}]`;
const agents = {
  pocket: persona("engineering", "mobile-ios, flutter"),
  artisan: persona("engineering", "laravel, blade"),
  browser: `${persona("engineering", "frontend, react")}\nframeworks: [vue]`,
  funnel: persona("marketing", "growth-hacking, viral-loops"),
  listing: persona("marketing", "app-store, conversion-optimization", "An expert on app pages"),
  quill: persona("marketing", "copywriting, editorial-calendar"),
  trials: persona("product", "ab-testing"),
  rooms: persona("spatial", "webxr"),
  panels: persona("spatial", "xr-interfaces"),
};

describe("with a roster of specialists", () => {
  it.each([
    ["Build a Flutter app", "pocket"],
    ["Add reminders to the iOS app", "pocket"],
    ["Build a Laravel app", "artisan"],
    ["Build a Vue app", "browser"],
    ["Run a growth campaign", "funnel"],
    ["Set up an A/B test", "trials"],
  ])("%j ranks %s first and routes to it", (title, id) => {
    const { score_export, route } = routingFor(title, { agents });
    expect([score_export.candidates[0].agent_id, route.persona]).toEqual([id, id]);
  });

  it.each(["The app is broken", "Need an expert for this task", "Problem with the page"])("%j is LOW", (title) => {
    expect(routingFor(title, { agents }).confidence).toBe("LOW");
  });
});

describe("a team pattern", () => {
  it("fills a free place with the kind that the job needs, from the roster at hand", () => {
    expect(routingFor("Run a growth campaign", { agents }).team).toEqual(["funnel", "quill"]);
    expect(routingFor("Run a growth campaign", { agents: { funnel: agents.funnel } }).team).toEqual([
      "funnel",
      "assistant",
    ]);
  });

  it("takes no place from a match or a mandatory member, and adds none", () => {
    expect(routingFor("Campaign for growth in the app store", { agents }).team.toSorted()).toEqual([
      "funnel",
      "listing",
    ]);
    expect(routingFor("Fix the WebXR scene", { agents }).team).toEqual(["rooms", "tdd-guide"]);
    expect(routingFor("Build a WebXR scene", { agents }).team).toEqual(["rooms", "panels", "tdd-guide"]);
  });
});

describe("signals written as sentences", () => {
  const agents = {
    pocket: `description: x
primary_signals: ["offline sync, caching, deep links, or Gradle for mobile builds"]
negative_signals: ["the main problem is flaky tests, device farms, or test data"]`,
  };

  it.each([
    ["Open deep links", "pocket"],
    ["Add caching", null],
    ["Open deep links on the device farm", null],
  ])("give %j to %s", (title, id) => {
    expect(routingFor(title, { agents }).route.persona).toBe(id);
  });
});
