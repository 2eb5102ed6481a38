import { describe, expect, it } from "vitest";
import { archetypeBoost, memoryBoost } from "../../../src/plan/routing/memory.ts";
import { confidenceOf } from "../../../src/plan/routing/ranking.ts";
import { candidate, routingFor } from "./routing-for.ts";

const zoo = `description: Feeds walruses and penguins
division: spatial
task_types: [penguins, otter-grooming]
languages: [zig]
frameworks: [aquarium-kit]
artifact_types: [ledger]
review_strengths: [hygiene]`;
const textScores = (title) => {
  const found = candidate(routingFor(title, { agents: { zoo } }), "zoo");
  return [found.semantic_score, found.heuristic_score, found.metadata_score];
};

describe("the semantic, heuristic and metadata scores", () => {
  it.each([
    ["an exact task type, once and at its best", "penguin, Penguins, PENGUINS", [4, 3, 0]],
    ["a whole phrase as one concept", "otter grooming", [4, 3, 0]],
    ["a shared word as partial", "otters", [2, 1, 0]],
    ["a word of the description", "feeding", [1, 1, 0]],
    ["the division once", "penguins in webxr and visionos", [4, 5, 0]],
    ["a language and a framework", "penguins in Zig with aquarium-kit", [4, 3, 6]],
    ["an artifact, a strength and a partial", "penguins ledger hygiene aquarium", [4, 3, 5]],
  ])("scores %s", (_what, title, expected) => {
    expect(textScores(title)).toEqual(expected);
  });

  it("never matches a substring, nor gives metadata to an unrelated persona", () => {
    expect(candidate(routingFor("penguinarium spotter docker zig", { agents: { zoo } }), "zoo")).toBeUndefined();
  });

  it("counts synonyms as one concept, on either side", () => {
    const agents = { speedy: "description: x\ntask_types: [throughput]" };
    expect(candidate(routingFor("latency and scalability", { agents }), "speedy").semantic_score).toBe(4);
  });

  it.each(["production is down", "cannot access the thing", "perform the active step", "it depends"])(
    "is not misled by a shared stem in %j",
    (title) => expect(routingFor(title).confidence).toBe("LOW"),
  );

  it("reads the diff's languages and signals", () => {
    const routing = routingFor("wip", { files: { "db/1.sql": 9 }, signals: { migration: ["db/1.sql"] } });
    expect(routing.score_export.candidates[0]).toMatchObject({ agent_id: "data-engineer", confidence: "HIGH" });
  });
});

describe("confidence", () => {
  it.each([
    [6, 0, 0, "HIGH"],
    [4, 8, 0, "HIGH"],
    [3, 8, 6, "HIGH"],
    [3, 8, 5, "MEDIUM"],
    [5, 7, 9, "MEDIUM"],
    [2, 0, 0, "MEDIUM"],
    [1, 5, 0, "MEDIUM"],
    [1, 4, 9, "LOW"],
  ])("of semantic %i, heuristic %i and metadata %i is %s", (semantic, heuristic, metadata, expected) => {
    expect(confidenceOf({ semantic, heuristic, metadata })).toBe(expected);
  });

  it.each([
    "it is broken and I do not know why",
    "Fix the bug",
    "Please help, it doesn't work",
    "Improve the code",
    "Something is wrong with the system",
    "Error",
    "Make it better",
    "Update files",
    "",
  ])("is LOW for %j", (title) => {
    expect(routingFor(title).confidence).toBe("LOW");
  });
});

describe("a template", () => {
  const body = `<!-- Describe security, database
and accessibility impact -->
## Security considerations
**Performance impact:** none
**Database migrations**

Testing
-------
_No response_
- [ ] I added tests
* [x] No breaking changes to the public API; no new dependencies
> Report vulnerabilities privately
<details><summary>Release notes</summary>OAuth</details>
\`\`\`
docker compose up
\`\`\`
https://example.com/kubernetes
Reviewed-by: Terraform Bot
<!-- unclosed: sql`;

  it.each(["\n", "\r\n"])("adds nothing, with %j line ends", (end) => {
    expect(routingFor("Fix it", { body: body.replaceAll("\n", end) })).toEqual(routingFor("Fix it"));
  });

  it("does not hide what the author wrote in it", () => {
    const routing = routingFor("Fix it", { body: `## Summary\nThe session outlives a password reset.\n\n${body}` });
    expect(routing.route.persona).toBe("security-engineer");
  });
});

describe("past outcomes", () => {
  const now = new Date("2026-06-01");
  const past = (agent, outcome, days = 0, task_type = "general") => ({
    agent,
    outcome,
    task_type,
    date: new Date(now - days * 86_400_000),
  });
  const times = (count, outcome) => Array(count).fill(outcome);

  it("need two outcomes and some success", () => {
    expect(memoryBoost("a", [past("a", "success"), past("b", "success")], now)).toBe(0);
    expect(memoryBoost("a", times(9, past("a", "failed")), now)).toBe(0);
    expect(archetypeBoost("a", times(9, past("a", "failed")), "general")).toBe(0);
    expect(memoryBoost("a", times(2, past("a", "partial")), now)).toBe(1.5);
  });

  it.each([
    [7, 1],
    [8, 0.7],
    [30, 0.7],
    [90, 0.4],
    [91, 0.1],
  ])("weigh %i days old at %f", (days, weight) => {
    expect(memoryBoost("a", [past("a", "success"), past("a", "failed", days)], now)).toBeCloseTo(3 / (1 + weight));
  });

  it("give an archetype boost by experience, and one more to the top persona", () => {
    const outcomes = [...times(6, past("a", "success")), ...times(2, past("b", "success"))];
    expect(archetypeBoost("a", outcomes, "general")).toBe(4);
    expect(archetypeBoost("b", outcomes, "general")).toBeCloseTo(1.2);
    expect(archetypeBoost("a", outcomes, "devops")).toBe(0);
  });

  const agents = { anna: zoo, bert: zoo };
  const first = (options) => {
    const { candidates, recommendation_source } = routingFor("penguins", { agents, now, ...options }).score_export;
    return [candidates[0].agent_id, candidates[0].total_score, recommendation_source];
  };

  it("break a semantic tie, and are named as the source", () => {
    expect(first({ outcomes: [past("ghost", "success")] })).toEqual(["anna", 7, "heuristic"]);
    expect(first({ outcomes: times(2, past("Bert", "success", 0, "devops")) })).toEqual(["bert", 10, "memory"]);
    expect(first({ outcomes: times(5, past("bert", "success")) })).toEqual(["bert", 14, "archetype"]);
  });

  it("never beat a better semantic score", () => {
    const outcomes = times(5, past("bert", "success"));
    const weaker = { anna: zoo, bert: "description: x\ntask_types: penguin-counting" };
    expect(first({ agents: weaker, outcomes })).toEqual(["anna", 7, "semantic"]);
  });

  it("are ignored with memory off", () => {
    expect(first({ config: { memory: false }, outcomes: times(5, past("bert", "success")) })).toEqual(first({}));
  });
});

describe("score_export", () => {
  it("has the published shape", () => {
    const config = { run: { runner: { default: "claude", review: "codex" } } };
    expect(routingFor("Audit the penguins", { agents: { zoo }, config }).score_export).toStrictEqual({
      task_type_detected: "general",
      candidates: expect.arrayContaining([
        {
          agent_id: "zoo",
          semantic_score: 4,
          heuristic_score: 3,
          metadata_score: 0,
          memory_boost: 0,
          archetype_boost: 0,
          total_score: 7,
          confidence: "MEDIUM",
        },
      ]),
      adapter: "codex",
      model_tier: "check",
      recommendation_source: "semantic",
    });
  });

  it("shortlists eight", () => {
    const agents = Object.fromEntries([..."abcdefghij"].map((id) => [id, zoo]));
    const { candidates } = routingFor("Assess penguins", { agents }).score_export;
    expect(candidates.map(({ agent_id }) => agent_id).join("")).toBe("abcdefgh");
  });

  it("breaks ties by reliability for delivery and by learning for exploration", () => {
    const persona = (strength) => `description: x\ntask_types: [penguins, otters]\nreview_strengths: ${strength}`;
    const agents = { a: persona("style"), b: persona("learning"), c: persona("reliability") };
    const first = (title) => routingFor(title, { agents }).score_export.candidates[0].agent_id;
    expect([first("Ship penguins and otters"), first("Explore penguins and otters")]).toEqual(["c", "b"]);
  });

  it.each([
    ["React frontend for the API", "web-development"],
    ["CSS for the API", "web-development"],
    ["GraphQL endpoint for iOS", "api-development"],
    ["Close the vulnerability", "security-audit"],
    ["Deploy from CI", "devops"],
    ["A rapid restart", "general"],
  ])("detects %j as %s", (title, type) => {
    expect(routingFor(title).score_export.task_type_detected).toBe(type);
  });
});
