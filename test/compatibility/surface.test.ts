// surface.json is what record.ts saw of release b8061d1. It is never edited: users rely on every line of it.
import { beforeAll, expect, test } from "vitest";
import promised from "./b8061d1/surface.json" with { type: "json" };
import { THIS_PACKAGE } from "./site.ts";
import { observeSurface } from "./surface.ts";

let today: Record<string, string[]>;
beforeAll(async () => {
  today = await observeSurface(THIS_PACKAGE);
}, 180_000);

test.each(Object.entries(promised))("nothing of b8061d1 is missing from: %s", (part, lines) => {
  expect(lines.length).toBeGreaterThan(0);
  expect(lines.filter((line) => !today[part].includes(line))).toEqual([]);
});
