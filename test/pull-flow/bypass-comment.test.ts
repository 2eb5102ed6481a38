import { expect, onTestFinished, test, vi } from "vitest";
import { handleEvent } from "../../src/handle-event.ts";
import { startLoop } from "../label-flow/loop.ts";

const { github, setUp } = await startLoop();

test("a pull request that was merged long ago is not called a bypass for having no check", async () => {
  const { repo, gate } = setUp();
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  pr.merge("alice");
  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 4 * 86_400_000);
  onTestFinished(() => later.mockRestore());
  expect([(await gate(pr)).errors, pr.comments()]).toEqual([[], []]);
  later.mockRestore();
  await gate(pr);
  expect(pr.comments()).toHaveLength(1);
});

test("a green check that an error reset after the merge is not called a bypass", async () => {
  const { repo, gate, as } = setUp([], { config: { comment: "off" } });
  const pr = repo.openPull("alice", { "a.txt": "a\n" });
  pr.approve("bob");
  await gate(pr);
  pr.merge("alice");
  const refuse = () => ({ status: 403, body: { message: "Refused" } });
  github.intercept(({ method, path }) => method === "GET" || path.endsWith("/graphql"), refuse);
  await handleEvent(
    { repo: as({ statuses: "write" }), checkMode: { kind: "status" } },
    { kind: "commit", head: pr.head },
  );
  expect(pr.check().title).toContain("could not read");
  expect([(await gate(pr)).errors, pr.comments()]).toEqual([[], []]);
});
