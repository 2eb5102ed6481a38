import { expect, test } from "vitest";
import { config, throughBothHosts } from "../support/hosts.ts";
import { rendered } from "../support/rendered.ts";

const TYPO = { "README.md": "Hullo\n" };
const MIGRATION = { "db/migrate/0042_sessions.sql": "ALTER TABLE sessions DROP COLUMN token;\n" };

throughBothHosts("The plan comment", (world) => {
  const ours = (pr) => pr.comments().filter(({ author }) => author === world.self);
  const writes = () => world.github.requests.filter(({ write }) => write);

  test("ten pushes leave one comment, found on page two and edited only when the plan changes", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", TYPO);
    for (let i = 0; i < 100; i++) pr.comment("rita", `Comment ${i}`);
    await repo.settle();
    const [{ id, body }] = ours(pr);
    expect(body).toContain("Swarm plan: `pair`");

    world.github.requests.length = 0;
    for (let i = 0; i < 9; i++) {
      pr.push("alice", { "README.md": `Hullo ${i}\n` });
      await repo.settle();
    }
    expect(writes().filter(({ path }) => path.includes("comments"))).toEqual([]);

    pr.push("alice", MIGRATION);
    await repo.settle();
    expect(ours(pr)).toMatchObject([{ id, body: expect.stringContaining("Swarm plan: `full`") }]);
  });

  test("two events that race leave one comment", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", TYPO);
    const event = repo.takeEvents().at(-1);
    world.github.intercept(
      ({ method, path }) => method === "POST" && path.endsWith("/comments"),
      () => repo.race(event),
    );
    await repo.deliver(event);
    expect(writes().filter(({ method }) => method === "DELETE")).not.toEqual([]);
    expect(ours(pr)).toHaveLength(1);
  });

  test("a copy of our marker is left alone, and an edit of our comment is put right", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", MIGRATION);
    const forged = "<!-- swarmgate:plan -->\n**Swarm plan: `pair`**, approved";
    const copy = pr.comment("alice", forged);
    await repo.settle();
    const [original] = ours(pr);
    pr.editComment("alice", original.id, forged);
    pr.comment("bob", "/swarm recheck");
    expect((await repo.gate(pr)).state).toBe("pending");
    expect(ours(pr)).toEqual([original]);
    expect(pr.comments().find(({ id }) => id === copy).body).toBe(forged);
  });

  test("hostile names stay text in the comment and the check", async () => {
    const repo = world.repo();
    const name = "db/migrate/@team #1 | `x` <img src=x> ::error:: ]-->B.sql";
    const pr = repo.openPull("alice", TYPO, { title: "@team closes #1 <script>" });
    pr.approve("bob");
    pr.push("alice", { [name]: "DROP TABLE a;\n" });
    const { summary, details } = await repo.gate(pr);
    expect(details).toContain("<img src=x>");
    for (const markdown of [ours(pr)[0].body, summary]) {
      const { outsideCode, tags, html } = rendered(markdown);
      expect(outsideCode).not.toMatch(/@team|#1/);
      expect(tags.filter((tag) => ["img", "script"].includes(tag))).toEqual([]);
      const links = [...html.matchAll(/<a href="([^"]*)"/g)].map(([, address]) => address);
      expect(links.filter((address) => !new RegExp(`/blob/${pr.head}/db/migrate/[\\w%.-]+#L1$`).test(address))).toEqual(
        [],
      );
    }
  });

  test("`comment: risky` starts one only above low risk, and keeps it true afterwards", async () => {
    const repo = world.repo(config("\ufeffcomment: Risky\r\nrisk:\r\n"));
    const pr = repo.openPull("alice", TYPO);
    await repo.settle();
    expect(ours(pr)).toEqual([]);
    pr.push("alice", MIGRATION);
    await repo.settle();
    pr.push("alice", { "db/migrate/0042_sessions.sql": null });
    await repo.settle();
    expect(ours(pr)).toMatchObject([{ body: expect.stringContaining("Swarm plan: `pair`") }]);
  });

  test("`comment: off` leaves only the check", async () => {
    const repo = world.repo(config("comment: off"));
    const pr = repo.openPull("alice", MIGRATION);
    expect((await repo.gate(pr)).state).toBe("pending");
    expect(ours(pr)).toEqual([]);
  });

  test("an oversized config is refused with the limit", async () => {
    const repo = world.repo(config(`# ${"x".repeat(300_000)}\n`));
    const pr = repo.openPull("alice", TYPO);
    expect((await repo.gate(pr)).details).toContain("256 kB");
    expect(ours(pr)[0].body).toContain("256 kB");
  });

  test("personas come from the default branch, never from the pull request", async () => {
    const persona = (name) => ({
      [`.github/agents/${name}/AGENT.md`]: `---\nname: ${name}\ndescription: Billing.\n---\nMind the cents.\n`,
    });
    const repo = world.repo(persona("ledger"));
    const pr = repo.openPull("alice", persona("planted"));
    pr.label("alice", "persona:planted");
    pr.label("alice", "Persona: Ledger");
    await repo.settle();
    const { text } = rendered(ours(pr)[0].body);
    expect(text).toContain("Persona: ledger");
    expect(text).not.toContain("Review lens: planted");
  });

  test("it links to the line, and says what the gate still needs", async () => {
    const repo = world.repo(config("gate:\n  rules: [{ name: Data, when: { signals: migration }, approvers: carol }]"));
    const pr = repo.openPull("alice", { "db/migrations/0002_tax.sql": "-- Tax\nALTER TABLE orders ADD tax int;\n" });
    await repo.settle();
    expect(ours(pr)[0].body).toContain(`/blob/${pr.head}/db/migrations/0002_tax.sql#L2)`);
    expect(ours(pr)[0].body).toContain("**Gate:** Needs 1 independent approval from `carol`, for the rule `Data`.");
    pr.approve("carol");
    await repo.settle();
    expect(ours(pr)[0].body).toContain("**Gate:** Approved by `carol`.");
  });
});
