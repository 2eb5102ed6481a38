import { describe, expect, it } from "vitest";
import { assess, file, signal } from "./changes.ts";

const under = (section, changed) => ({ ...changed, hunks: [{ ...changed.hunks[0], section }] });
const moves = (path, line, ...before) =>
  file(path, ...before, `-${line.replace("%", "1.9")}`, `+${line.replace("%", "2.0")}`);

describe("a change that breaks a library's users", () => {
  it.each([
    ["a field", under("export interface State {", file("packages/draw/types.ts", "-  followedBy: Set<Id>;"))],
    ["a field", under("type Cart struct {", file("cart.go", "-\tTotal int"))],
    ["a field", under("pub struct Cart {", file("src/cart.rs", "-    pub total: u32,"))],
    ["major version", moves("package.json", '    "left": "^%.0",', '   "dependencies": {')],
    ["major version", moves("package.json", '    "left": "^%.0",', '     "debug": "^4.0.0",')],
    ["major version", moves("composer.json", '    "acme/log": "^%",', '   "require": {')],
    ["major version", moves("Cargo.toml", 'left = { version = "%" }', " [dependencies]")],
    ["major version", moves("pyproject.toml", '    "left>=%",', " dependencies = [")],
    ["major version", moves("shop.gemspec", '  s.add_dependency "left", "~> %"')],
    ["flag", file("shop/cli.py", '-parser.add_argument("-q", "--quiet")')],
    ["flag", file("cmd/shop/main.go", '-flag.BoolVar(&quiet, "quiet", false, "")')],
    ["stops checking an option", file("lib/send.js", "-if (options.hidden) allow();")],
    ["default", file("shop/get.py", "-def get(url, retries=3):", "+def get(url, retries=0):")],
    ["default", file("lib/get.js", "-const strict = opts.strict ?? false;", "+const strict = opts.strict ?? true;")],
    ["default", file("get.go", "-const defaultPort = 80", "+const defaultPort = 8080")],
    ["default", under("const defaults = {", file("lib/get.js", "-  follow: true,", "+  follow: false,"))],
  ])("is team, with the reason %j (case %#)", (reason, changed) => {
    expect(signal("public-api", [changed])).toMatchObject({
      recipe: "team",
      reason: expect.stringContaining(reason),
      lines: [{ file: changed.path, line: changed.hunks[0].lines.length }],
    });
  });

  it("is seen when a name leaves both the docs and the code", () => {
    const docs = file("docs/api.md", "-* **throwOnError** `boolean`");
    const code = file("lib/request.js", "-this.throws = throwOnError;");
    expect(signal("public-api", [docs, code])?.lines).toMatchObject([{ file: "lib/request.js", removed: true }]);
    expect(signal("public-api", [docs, code, file("lib/b.js", "+use(throwOnError);")])).toBeUndefined();
  });

  it("is seen when a field moves to another type", () => {
    const types = file("types.ts", " export interface A {", "-  user: Id;", " export interface B {", "+  user: Id;");
    expect(signal("public-api", [types])?.reason).toBe("removes a field from an exported type");
  });

  it.each([
    ["a field of a private type", under("interface State {", file("types.ts", "-  user: Id;"))],
    ["a private field", under("type Cart struct {", file("cart.go", "-\ttotal int"))],
    ["a field's new type", under("export interface State {", file("types.ts", "-  user: Id;", "+  user?: Id;"))],
    ["a development dependency", moves("package.json", '    "left": "^%.0",', '   "devDependencies": {')],
    ["a dependency among tools", moves("package.json", '    "left": "^%.0",', '     "eslint": "^9.0.0",')],
    ["an application's dependency", moves("apps/shop/package.json", '    "left": "^%.0",', '   "dependencies": {')],
    ["a benchmark's dependency", moves("benchmarks/package.json", '    "left": "^%.0",', '   "dependencies": {')],
    ["a wider range", file("package.json", '-    "left": "^1.0.0",', '+    "left": "^1.0.0 || ^2.0.0",')],
    ["a flag's new help", file("cli.js", '-cli.option("--quiet", "a")', '+cli.option("--quiet", "b")')],
    ["a renamed default", file("get.go", "-const defaultPort = 80", "+const defaultHTTPPort = 80")],
    ["a requoted default", file("get.js", "-const defaultHost = 'a'", '+const defaultHost = "a"')],
    ["a value in a default export", under("export default {", file("get.js", "-  size: 1,", "+  size: 2,"))],
  ])("is not found in %s", (_name, changed) => {
    expect(signal("public-api", [changed])).toBeUndefined();
  });
});

describe("a workflow", () => {
  const secret = (name) => `TOKEN: \${{ secrets.${name} }}`;
  const deploy = ".github/workflows/deploy.yml";

  it("that deploys is full if it gets another secret, even in place of an old one", () => {
    const changed = file(deploy, `-${secret("A")}`, `-${secret("B")}`, `+${secret("A")} `, `+${secret("C")}`);
    expect(signal("security", [changed])).toMatchObject({ recipe: "full", lines: [{ text: secret("C") }] });
  });

  it.each([
    ["how the project is deployed", file(deploy, "-run: up", "+run: ship")],
    ["another secret", file(".github/workflows/ci.yml", `+${secret("COVERAGE")}`)],
  ])("is pair, but pointed out, for %s", (reason, changed) => {
    expect(assess([changed]).risk).toMatchObject({
      level: "low",
      signals: [{ id: "ci-infra", isNotable: true, reason: expect.stringContaining(reason) }],
    });
  });

  it.each([
    ["an action's new version", file(deploy, "-- uses: a/b@v1", "+- uses: a/b@v2")],
    ["GitHub's own token", file(".github/workflows/release.yml", `+${secret("GITHUB_TOKEN")}`)],
    [
      "a secret that only moves",
      file(".github/workflows/release.yml", `-${secret("A")}`, " run: a", `+${secret("A")}`),
    ],
  ])("is not pointed out for %s", (_name, changed) => {
    const { recipe, risk } = assess([changed]);
    expect([recipe, risk.signals.some(({ isNotable }) => isNotable)]).toEqual(["pair", false]);
  });
});
