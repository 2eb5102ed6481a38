import { expect, onTestFinished, test, vi } from "vitest";
import { startLoop } from "../loop/loop.ts";

const { setUp } = await startLoop();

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
