import { expect, it } from "vitest";
import { globMatcher } from "../../src/config/globs.ts";

it.each([
  [["*.md"], "docs/deep/a.md", true],
  [["docs"], "packages/a/docs/b.txt", true],
  [["/docs/"], "docs/a/b.txt", true],
  [["/docs/"], "packages/docs/b.txt", false],
  [["./src/auth"], "src/auth/.env", true],
  [["src/auth"], "src/author.ts", false],
  [["src/*"], "src/a/b.ts", false],
  [["docs", "!docs/api"], "docs/api/a.md", false],
  [["app/(auth)/**"], "app/(auth)/page.tsx", true],
  [["app/[id]/**"], "app/[id]/page.tsx", true],
  [["*.@(js|ts)"], "a.ts", true],
  [["billing/**"], "billing/a\nb.ts", true],
  [["!docs"], "src/a.ts", false],
  [[], "a", false],
])("%j on %j is %s", (globs, path, matches) => {
  expect(globMatcher(globs)(path)).toBe(matches);
});
