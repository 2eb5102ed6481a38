import { describe, expect, it } from "vitest";
import { assess, file, renamed, signal } from "./changes.ts";

describe("no security change", () => {
  it.each([
    ["var to const on a pattern", "lib/parser.js", "-var SPACE = /\\s*,\\s*/;", "+const SPACE = /\\s*,\\s*/;"],
    [
      "the same, next to a real edit",
      "lib/parser.js",
      "-var SPACE = /\\s*,\\s*/;",
      "-var size = 1;",
      "+const SPACE = /\\s*,\\s*/;",
      "+const size = 2;",
    ],
    [
      "a wrapped and requoted call in a CSRF file",
      "src/csrf.js",
      "-if (!verifyToken(req, 'csrf')) fail()",
      "+if (",
      "+  !verifyToken(",
      "+    req,",
      '+    "csrf",',
      "+  )",
      "+) fail();",
    ],
    ["tabs for spaces", "src/csrf.go", "-    if !valid {", "+\tif !valid {"],
    ["wrapped Python", "shop/csrf.py", "-    check(a, b)", "+    check(", "+        a, b", "+    )"],
    ["overflow in a style object", "src/menu.ts", '+const style = { overflow: "hidden" };'],
    ["overflow in a page that Go holds", "web/page.go", "+  overflow-x: auto;"],
    ["a size with a maximum", "page.go", "+func WithPageSize(max uint32) Option {"],
    ["a word in a closing comment", "locale/printer.go", "+index++ // skip the escaped password"],
    ["a check for an absolute URL", "reader/atom.go", "+if urllib.IsAbsoluteURL(entry.ID) {"],
    [
      "another way to print an error in a file about credentials",
      "cli/ask_credentials.go",
      '-printErrorAndExit(fmt.Errorf("unable to read password: %w", err))',
      '+printfAndExit("unable to read password: %w", err)',
    ],
    ["a name in a list of imports", "src/admin.rs", " use rocket::{", "+    http::{Cookie, SameSite},"],
    ["an edit beside a pattern", "lib/q.rb", "-if md = /q=([\\d.]+)/.match(a)", "+if a && md = /q=([\\d.]+)/.match(a)"],
    ["a comment on case", "src/list.ts", "+// Names are case-sensitive.", "+sort(names);"],
    ["a manual page", "shop.1", "+Admin password"],
  ])("is found in %s", (_name, path, ...diff) => {
    expect(assess([file(path, ...diff)]).recipe).toBe("pair");
  });

  it("is found in moving a whole auth folder", () => {
    expect(assess([renamed("auth/check.go", "internal/auth/check.go")]).recipe).toBe("pair");
  });
});

describe("a security change that looks like formatting", () => {
  it.each([
    ["a space in a string", "src/csrf.js", '-split(" ")', '+split("")'],
    ["a comma in a pattern", "src/csrf.js", "-match(/a{1,}/)", "+match(/a{1}/)"],
    ["quotes that interpolate", "lib/csrf.rb", "-run('#{name}')", '+run("#{name}")'],
    [
      "a check that joins a comment",
      "src/list.js",
      "-go(); // then",
      "-verifyToken(t);",
      "+go(); // then verifyToken(t);",
    ],
    ["a swap", "src/csrf.js", "-check('a')", "-send('a')", '+send("a")', '+check("a")'],
    ["a line that leaves its Python block", "shop/csrf.py", "-if a:", "-    deny('b')", "+if a :", '+deny("b")'],
    ["a password that is now logged", "src/auth/check.js", "+logger.info(password);"],
  ])("is still seen in %s", (_name, path, ...diff) => {
    expect(assess([file(path, ...diff)]).recipe).toBe("full");
  });
});

describe("the line that a finding shows", () => {
  it.each([
    ["release", 3, file("package.json", '+  "type": "module",', '-  "version": "1.0.0",', '+  "version": "1.1.0",')],
    ["release", 3, file("CHANGELOG.md", "+Intro.", "-## Unreleased", "+## 1.3.0")],
    ["release", 2, file("CHANGELOG.md", "+Intro.", "+## 1.3.0 - 2024-05-01", " ## 1.2.0 - 2024-01-01")],
    ["migration", 3, file("db/migrate/1_age.rb", "+class Age < Base", "+  def change", "+    add_column :users, :age")],
    ["public-api", 2, file("shop.go", "+count := len(a)", "-func Total() int {")],
    ["public-api", 2, file("shop.go", "+count := len(a)", "-func Total() int {", "+func Total(a int) int {")],
    ["security", 2, file("src/auth/keep.ts", "+const days = 3;", "+if (age > days) end();")],
    ["security", 3, file("src/a.ts", "-use(jwt, 1)", "+use(jwt, 2)", "-send(password)")],
  ])("is the one that raised %s (case %#)", (id, line, changed) => {
    expect(signal(id, [changed])?.lines).toMatchObject([{ file: changed.path, line }]);
  });

  it("is never one that matched for another reason", () => {
    const found = signal("security", [file("src/a.ts", "+eval(text)"), file("src/auth/b.ts")]);
    expect(found).toMatchObject({ files: ["src/a.ts", "src/auth/b.ts"], lines: [{ text: "eval(text)" }] });
  });

  it("is the test's, where only a test shows it", () => {
    const found = signal("security", [file("src/a.ts"), file("test/a.ts", '+it("resists XSS", run);')]);
    expect(found).toMatchObject({ files: ["src/a.ts"], lines: [{ file: "test/a.ts" }] });
  });
});
