import { expect, test } from "vitest";
import { config, failure, pending, success, throughBothHosts } from "../support/hosts.ts";

const CHANGE = { "src/greet.ts": "export const greeting = 'hi';\n" };

throughBothHosts("Recipes and rules", (world) => {
  test("a request for changes stands when the author raises the recipe", async () => {
    const repo = world.repo(config("gate:\n  approvers: { full: [carol] }"));
    const pr = repo.openPull("alice", CHANGE);
    pr.requestChanges("bob");
    pr.approve("carol");
    pr.label("alice", "swarm:full");
    expect(await repo.gate(pr)).toMatchObject(failure("Changes requested by bob"));
  });

  test("a label adds its recipe's approvers to those that the diff needs", async () => {
    const gate = config("gate:\n  approvers: { pair: codeowners, full: [carol] }");
    const repo = world.repo({ ...gate, CODEOWNERS: "* @bob\n" });
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("carol");
    pr.label("alice", "security");
    expect(await repo.gate(pr)).toMatchObject(pending("Needs 1 independent approval from bob"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success("the label security"));
  });

  test("each recipe that the diff asks for brings its approvers", async () => {
    const repo = world.repo({
      ...config(
        "risk:\n  rules: [{ paths: [billing/], recipe: team }]\ngate:\n  approvers: { team: bob, full: carol }",
      ),
      "package.json": '{\n  "name": "shop",\n  "version": "1.0.0"\n}\n',
    });
    const bump = '{\n  "name": "shop",\n  "version": "1.1.0"\n}\n';
    const pr = repo.openPull("alice", { "billing/tax.ts": "export const rate = 2;\n", "package.json": bump });
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(pending("the release signal in package.json"));
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test.each([
    ["title", "feat!: greet by name", "feat: greet by name"],
    ["body", "BREAKING CHANGE: `greet` takes a name", "Greets by name."],
  ])("what the %s asked for counts until an independent writer edits it out", async (field, raised, lowered) => {
    const repo = world.repo(config("gate:\n  approvals: { team: 2 }"));
    const pr = repo.openPull("alice", CHANGE, { [field]: raised });
    pr.approve("bob");
    pr.edit("alice", { [field]: lowered });
    expect(await repo.gate(pr)).toMatchObject(pending("That still counts"));
    pr.edit("bob", { [field]: raised });
    pr.edit("bob", { [field]: lowered });
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a maintainer who may approve their own orders needs nobody else after a comment to an agent", async () => {
    const repo = world.repo(config("gate:\n  requester_may_approve: [alice]"));
    const pr = repo.openPull("claude[bot]", CHANGE);
    pr.comment("alice", "@claude also greet by name");
    pr.push("claude[bot]", { "src/name.ts": "export const name = 'you';\n" });
    pr.approve("alice");
    expect(await repo.gate(pr)).toMatchObject(success("requester_may_approve"));
  });

  test.each([
    ["approvers: codeowners", "* @alice\n", { CODEOWNERS: "* @alice @bob\n" }],
    ["approvers: codeowners", "* @rita\n", { CODEOWNERS: "* @bob\n" }],
    ["approvals: 11", "", config("gate:\n  approvals: 1")],
  ])(
    "with %s and the owners %j, it says that this cannot be met, and an admin passes the repair",
    async (gate, owners, fix) => {
      const repo = world.repo({ ...config(`gate:\n  ${gate}`), CODEOWNERS: owners });
      const stuck = repo.openPull("alice", CHANGE);
      stuck.approve("bob");
      expect(await repo.gate(stuck)).toMatchObject(pending("Cannot be met"));

      const repair = repo.openPull("alice", fix);
      repair.approve("adam");
      expect(await repo.gate(repair)).toMatchObject(success());
      repair.merge("adam");
      expect(await repo.gate(stuck)).toMatchObject({ state: "success" });
    },
  );

  test("a rule matches the old name of a renamed file, and shows who could meet it", async () => {
    const tax = "export const rate = 19;\nexport const reduced = 7;\n";
    const rules = "gate:\n  rules:\n    - { name: Billing, when: { paths: [src/billing/] }, approvers: [carol, rita] }";
    const repo = world.repo({ ...config(rules), "src/billing/tax.ts": tax });
    const pr = repo.openPull("alice", { "src/billing/tax.ts": null, "src/tax.ts": tax });
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(
      pending("the rule Billing it changes src/billing/tax.ts 1 from carol or rita not met; carol could approve"),
    );
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(success("met by carol"));
  });

  test("a blocking label holds until whoever set it removes it", async () => {
    const repo = world.repo(config("gate:\n  block_labels: [do-not-merge]"));
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    pr.label("carol", "do-not-merge");
    pr.unlabel("alice", "do-not-merge");
    expect(await repo.gate(pr)).toMatchObject(pending("Held back by the label do-not-merge"));
    pr.label("carol", "do-not-merge");
    pr.unlabel("carol", "do-not-merge");
    expect(await repo.gate(pr)).toMatchObject(success());
  });
});
