import { describe, expect, it } from "vitest";
import { ownershipOf } from "../../src/config/codeowners.ts";

const ownersOf = (text, path) => ownershipOf(new Map([["CODEOWNERS", text]]), [path])[0]?.owners ?? [];

describe("CODEOWNERS patterns, as GitHub documents them", () => {
  it.each([
    ["*", ["a", ".env", "deep/er/b.c"], []],
    ["*.js", ["a.js", "src/b.js"], ["a.jsx", "a.JS"]],
    ["/build/logs/", ["build/logs/a", "build/logs/old/b"], ["x/build/logs/a", "build/logs"]],
    ["docs/*", ["docs/start.md"], ["docs/app/trouble.md", "x/docs/start.md"]],
    ["apps/", ["apps/a", "x/apps/deep/b"], ["apps", "myapps/a"]],
    ["/docs/", ["docs/a", "docs/deep/b"], ["x/docs/a", "Docs/a"]],
    ["**/logs", ["logs/a", "build/logs/a", "deeply/nested/logs/old/a"], ["catalogs/a"]],
    ["/apps/github", ["apps/github", "apps/github/a"], ["apps/github2"]],
    ["/*", ["a"], ["src/a"]],
    ["src/**/*", ["src/a", "src/deep/er/a"], ["a"]],
    ["app/[id]/page.ts", ["app/[id]/page.ts"], ["app/i/page.ts"]],
    ["my\\ notes/", ["my notes/a"], ["my/a"]],
    ["!a.js", [], ["a.js", "b.js"]],
  ])("%s owns %j and not %j", (pattern, owned, unowned) => {
    const matched = [...owned, ...unowned].filter((path) => ownersOf(`${pattern} @bob`, path).length > 0);
    expect(matched).toEqual(owned);
  });
});

describe("a CODEOWNERS file", () => {
  it("gives a path to its last matching line, even one with no owners", () => {
    const text = "* @alice\n/apps/ @bob\n/apps/github\n";
    expect(["a", "apps/a", "apps/github/a"].map((path) => ownersOf(text, path))).toEqual([["alice"], ["bob"], []]);
  });

  it("names logins, teams and addresses, and skips comments", () => {
    expect(ownersOf("*.go @bob @acme/go go@example.com #ask @carol\n# * @dave\n", "a.go")).toEqual([
      "bob",
      "acme/go",
      "go@example.com",
    ]);
  });

  it("reads the same with a BOM, CRLF, tabs and blank lines", () => {
    expect(ownersOf("\uFEFF*.go\t @bob  @carol \r\n\r\n", "a.go")).toEqual(["bob", "carol"]);
  });

  it("groups paths that have the same owners, and leaves out unowned ones", () => {
    const files = new Map([["CODEOWNERS", "*.go @bob\n*.md @carol\n*.rs @bob\n"]]);
    expect(ownershipOf(files, ["a.go", "b.md", "c.rs", "d.txt"])).toEqual([
      { owners: ["bob"], paths: ["a.go", "c.rs"] },
      { owners: ["carol"], paths: ["b.md"] },
    ]);
  });

  it("is looked for in .github, the root and docs, in that order", () => {
    const places = [
      ["docs/CODEOWNERS", "* @docs"],
      ["CODEOWNERS", "* @root"],
      [".github/CODEOWNERS", "* @github"],
    ];
    const found = [0, 1, 2, 3].map((count) => ownershipOf(new Map(places.slice(0, count)), ["a"])?.[0].owners);
    expect(found).toEqual([undefined, ["docs"], ["root"], ["github"]]);
  });

  it.each(["...", "../a", "a\nb", "dir/a\nb", "a\\b", " "])("owns the odd path %j", (path) => {
    expect(ownersOf("* @bob", path)).toEqual(["bob"]);
  });
});
