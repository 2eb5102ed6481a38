import { expect, test } from "vitest";
import { throughBothHosts } from "../support/hosts.ts";
import { ROSTERS } from "../support/rosters.ts";

const keeper = "---\ndescription: x\nprimary_signals: penguins\n---\nKeep them.";

throughBothHosts("Personas", (world) => {
  async function commentOn(repo, pr) {
    await repo.settle();
    return pr.comments().at(-1).body;
  }

  test("every format is read from the default branch", async () => {
    const repo = world.repo(ROSTERS.files);
    for (const id of ROSTERS.ids) {
      const pr = repo.openPull("alice", { [`src/${id}/a.ts`]: "export const a = 1;\n" }, { title: `Count ${id}` });
      expect(await commentOn(repo, pr)).toContain(`Persona: ${id}.`);
    }
  });

  test("an invalid catalog makes routing unavailable, and the plan and the gate go on", async () => {
    const repo = world.repo({ ".github/swarm.yml": "personas: c.json", "c.json": '{ "schema_version": 2 }' });
    const pr = repo.openPull("alice", { "a.ts": "a\n" });
    pr.approve("bob");
    expect(await commentOn(repo, pr)).toMatch(
      /Swarm plan.*Persona routing unavailable: .*is 2, and the supported.*Waves/s,
    );
    expect(
      pr
        .comments()
        .at(-1)
        .body.match(/schema_version/g),
    ).toHaveLength(1);
    expect(pr.check().state).toBe("success");
  });

  test("a tie is settled by the default branch's documents, not by the pull request's", async () => {
    const repo = world.repo({
      ".claude/agents/day-keeper.md": keeper,
      ".claude/agents/night-keeper.md": keeper,
      "penguins/AGENTS.md": "Ask night-keeper.\n",
    });
    const pr = repo.openPull(
      "alice",
      { "penguins/a.ts": "a\n", "penguins/AGENTS.md": "Ask day-keeper.\n" },
      { title: "Count penguins" },
    );
    expect(await commentOn(repo, pr)).toContain("Persona: night-keeper.");
  });

  test.each([
    ["task_change", "designer"],
    ["explicit_only", "data-engineer"],
  ])("with %s in AGENTS.md, a later and larger commit leaves %s in the lead", async (policy, id) => {
    const repo = world.repo({ "AGENTS.md": `persona_router:\n  mid_conversation: ${policy}\n` });
    const pr = repo.openPull("alice", { "db/migrate/0042_sessions.sql": "ALTER TABLE a ADD b int;\n" });
    expect(await commentOn(repo, pr)).toContain("Persona: data-engineer.");
    pr.push("alice", { "web/theme.css": "a { color: red }\n".repeat(50) });
    expect(await commentOn(repo, pr)).toContain(`Persona: ${id}.`);
  });
});
