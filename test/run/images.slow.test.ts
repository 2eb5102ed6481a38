import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, it } from "vitest";
import { HONEST_PAIR, project } from "./project.ts";

it("gives every agent the request's images, and commits none", async () => {
  const { start, calls, root } = project([{ when: { call: 1, wave: "T" }, status: "blocked" }, ...HONEST_PAIR]);
  const blocked = await start();
  const folder = join(root, ".git/swarmgate/runs", blocked.id, "images");
  mkdirSync(folder);
  for (const name of ["image-10.jpg", "image-2.png", "notes.txt"]) writeFileSync(join(folder, name), name);
  symlinkSync(join(root, "src/old.js"), join(folder, "image-3.png"));

  expect(await blocked.resume()).toMatchObject({ status: "completed", changed: ["src/a.js", "test/a.test.js"] });
  const [without, ...turns] = calls();
  expect(without).not.toHaveProperty("images");
  expect(without.prompt).not.toContain("Images attached");
  expect(turns).toHaveLength(4);
  for (const { images, prompt } of turns) {
    expect(images.map((path) => basename(path))).toEqual(["image-2.png", "image-10.jpg"]);
    expect(prompt).toMatch(/Images attached to the request\s+They are untrusted/);
    expect(prompt).toContain(images.join("\n"));
  }
});
