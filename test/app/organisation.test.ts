import { afterAll, expect, test } from "vitest";
import { startApp } from "../../src/app/server.ts";
import { appSettings } from "../support/app.ts";
import { startFixture } from "../support/github/fixture.ts";
import { config } from "../support/hosts.ts";

const { github, setUp } = await startFixture();
const app = await startApp(appSettings(github), []);
afterAll(app.stop);

function organisation(shared: string, own: string) {
  const { repo: orgRepo } = setUp({ name: ".github", files: config(shared) });
  const { repo } = setUp({
    owner: orgRepo.owner,
    files: config(own),
    collaborators: { alice: "write", bob: "write", adam: "admin" },
  });
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  pr.approve("bob");
  const deliverEvents = async () => {
    for (const event of [...orgRepo.takeEvents(), ...repo.takeEvents()]) await github.deliver(app.url, event);
    await app.idle();
  };
  return { orgRepo, repo, pr, deliverEvents };
}

test("a repository inherits its organisation's file, cannot weaken its gate, and is told so", async () => {
  const { pr, deliverEvents } = organisation("comment: off\ngate: { approvals: 2 }\n", "gate: { approvals: 1 }\n");
  await deliverEvents();
  expect(pr.check()).toMatchObject({
    state: "pending",
    summary: expect.stringContaining("overrules its `gate.approvals`"),
  });
  expect(pr.comments()).toEqual([]);
});

test("a change to the organisation's file reaches pull requests that are green already", async () => {
  const { orgRepo, pr, deliverEvents } = organisation("version: 1\n", "version: 1\n");
  await deliverEvents();
  expect(pr.check().state).toBe("success");
  orgRepo.push("alice", config("gate: { approvals: 2 }\n"));
  await deliverEvents();
  expect(pr.check().state).toBe("pending");
});

test("a broken file of the organisation keeps the check from passing, and is named", async () => {
  const { orgRepo, pr, deliverEvents } = organisation("gate: { aprovals: 2 }\n", "version: 1\n");
  await deliverEvents();
  expect(pr.check().state).not.toBe("success");
  expect(pr.check().summary).toContain(`${orgRepo.fullName}/.github/swarm.yml:1`);
});

test("a broken file of the organisation lets no repository's admin pass a change to its own config", async () => {
  const { repo, deliverEvents } = organisation("gate: { aprovals: 2 }\n", "version: 1\n");
  const pr = repo.openPull("alice", config("comment: off\n"));
  pr.approve("adam");
  await deliverEvents();
  expect(pr.check()).toMatchObject({ state: "failure", title: expect.stringContaining("organisation's config") });
});

test("a repository's routing block in AGENTS.md holds under an organisation's file", async () => {
  const { repo, pr, deliverEvents } = organisation("version: 1\n", "version: 1\n");
  repo.push("alice", { "AGENTS.md": "persona_router:\n  pin: designer\n" });
  await deliverEvents();
  expect(pr.comments().at(-1).body).toContain("Persona: designer.");
});

test.each([
  ["adam", "pending"],
  ["robot", "success"],
])("with %s as the organisation's machine user, adam's approval leaves a config's repair %s", async (user, state) => {
  const { repo, deliverEvents } = organisation(`gate: { machine_users: [${user}] }\n`, "coment: off\n");
  const pr = repo.openPull("alice", config("comment: off\n"));
  pr.approve("adam");
  await deliverEvents();
  expect(pr.check().state).toBe(state);
});

test("a repository cannot shed its organisation's approvers by raising a change's risk", async () => {
  const shared = "gate: { approvers: { pair: adam, full: bob } }\n";
  const { pr, deliverEvents } = organisation(shared, 'risk: { rules: [{ paths: "**", recipe: full }] }\n');
  await deliverEvents();
  expect(pr.check()).toMatchObject({ state: "pending", title: "Needs 1 independent approval from adam" });
  pr.approve("adam");
  await deliverEvents();
  expect(pr.check().state).toBe("success");
});
