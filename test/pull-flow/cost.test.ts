import { expect, test } from "vitest";
import { throughBothHosts } from "../support/hosts.ts";

const files = Object.fromEntries(
  Array.from({ length: 99 }, (_, i) => [`src/file-${i}.ts`, `export const n = ${i};\n`]),
);

throughBothHosts("Requests", (world) => {
  async function cost(act) {
    world.github.requests.length = 0;
    await act();
    const { requests } = world.github;
    return { all: requests.length, writes: requests.filter(({ write }) => write).length };
  }

  test("an ordinary event costs at most 9, and writes nothing when nothing changed", async () => {
    const repo = world.repo(Object.fromEntries(Object.keys(files).map((path) => [path, "// Empty\n"])));
    const pr = repo.openPull("alice", files);
    pr.approve("bob");
    const event = repo.takeEvents().at(-1);
    // The base moves on after the approval, and another pull request's event loads the default branch's files.
    repo.push("carol", { "other.txt": "x\n" });
    repo.openPull("carol", { "b.txt": "b\n" });
    await repo.settle();

    // An Action's process keeps no cache, so it reads those files once more, and the changed files' history each time.
    const [first, second] = world.name === "Action" ? [9, 6] : [8, 4];
    expect(await cost(() => repo.deliver(event))).toEqual({ all: first, writes: 2 });
    expect(pr.check().state).toBe("success");
    expect(await cost(() => repo.deliver(event))).toEqual({ all: second, writes: 0 });
  });
});
