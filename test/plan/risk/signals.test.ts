import { describe, expect, it } from "vitest";
import { added, assess, change, file, issue, renamed, signal, unread } from "./changes.ts";

const bump = (path, line, ...before) =>
  file(path, ...before, `-${line.replace("@", "1.2.0")}`, `+${line.replace("@", "1.3.0")}`);

describe("a signal", () => {
  it.each([
    ["migration", "full", added("db/migrate/20240101_add_age.rb")],
    ["migration", "full", added("shop/migrations/0002_age.py")],
    ["migration", "full", added("src/main/resources/db/V2__age.sql")],
    ["migration", "full", added("Data/Migrations/20240101_Age.cs")],
    ["migration", "full", added("app/DoctrineMigrations/Version20200101000000.php")],
    ["migration", "full", added("app/Upgrade/Version20200101000000.php")],
    ["migration", "full", added("shop/migrations_v2/0002_age.py")],
    ["migration", "full", added("storage/schema/main/delta/73/01_age.sql")],
    ["migration", "full", added("conf/evolutions/default/2.sql")],
    ["migration", "full", added("schema/changelog-4.2.xml")],
    ["migration", "full", file("src/Age.php", "+final class Age extends SimpleMigration")],
    ["migration", "full", added("alembic/versions/ab_age.py")],
    ["migration", "full", file("store/upgrade.go", '+exec("ALTER TABLE users ADD age int")')],
    ["release", "full", bump("package.json", '  "version": "@",')],
    ["release", "full", bump("Cargo.toml", 'version = "@"', " [package]")],
    ["release", "full", bump("pom.xml", "  <version>@</version>", "   </parent>")],
    ["release", "full", bump("lib/shop/version.rb", '  VERSION = "@"')],
    ["release", "full", bump("lib/shop/const.rb", '    SHOP_VERSION = VERSION = "@".freeze')],
    ["release", "full", file("shop/_version.py", "     2,", '-    "rc1",', '+    # "rc1",')],
    ["release", "full", bump("SharedVersion.cs", '[assembly: AssemblyVersion("@")]')],
    ["release", "full", bump("Shop.csproj", "    <Version>@</Version>")],
    ["release", "full", file("shop/__init__.py", '-VERSION = (4, 0, 0, "rc")', '+VERSION = (4, 0, 0, "final")')],
    ["release", "full", file("CHANGELOG.md", "-## Unreleased", "+## 1.3.0")],
    ["release", "full", file("CHANGELOG.md", " ## Unreleased", "+## [1.3.0] - 2024-05-01", " ## [1.2.0] - 2024-01-01")],
    ["release", "full", file("CHANGELOG.txt", "-1.3 (xx.xx.xxxx) - IN DEVELOPMENT", "+1.3 (01.05.2024)")],
    ["release", "full", bump("configure.ac", "AC_INIT([shop], [@])")],
    ["release", "full", bump("meson.build", "  version: '@',")],
    ["release", "full", bump("CMakeLists.txt", "    VERSION @")],
    ["release", "full", bump("src/shop.h", '#define SHOP_VERSION "@"')],
    ["release", "full", bump("lib/shop/info.rb", '      VERSION = "@"')],
    ["release", "full", file("shop/about.py", "-version_info = (1, 2)", "+version_info = (1, 3)")],
    ["release", "full", file("src/shop.h", "-#define SHOP_MINOR_VERSION 2", "+#define SHOP_MINOR_VERSION 3")],
    ["public-api", "team", file("src/shop.rs", "-pub fn total(self) {", "+pub fn total(&mut self) {")],
    ["public-api", "team", file("src/shop.rs", "-pub mod cart;")],
    ["public-api", "team", file("shop/cart.py", "-def total(items):")],
    ["public-api", "team", file("src/options.ts", " export interface Options {", "-  legacy?: boolean;")],
    ["public-api", "team", file("src/options.js", "-  default: true,", "+  default: false,")],
    ["public-api", "team", file("src/Cart.php", "+trigger_deprecation('shop', '1.3', 'Use total.');")],
    ["public-api", "team", file("src/cart.js", "-// The sum option is deprecated.", "-use(sum);")],
    ["schema", "team", file("prisma/schema.prisma")],
    ["schema", "team", file("shop/models.py", "+age = models.IntegerField()")],
    ["public-api", "team", file("spec/openapi.yaml")],
    ["public-api", "team", file("proto/shop.proto")],
    ["public-api", "team", file("src/web.ts", '+app.post("/orders", create);')],
    ["public-api", "team", file("shop.go", "-func Total(items []Item) int {")],
    ["dependencies", "pair", bump("package.json", '    "left": "^@",')],
    ["dependencies", "pair", bump("requirements-dev.txt", "left==@")],
    ["dependencies", "pair", unread("yarn.lock")],
    ["ci-infra", "pair", file(".github/workflows/ci.yml")],
    ["ci-infra", "pair", file("Dockerfile")],
    ["performance", "pair", file("shop/list.py", '+rows = rows.select_related("owner")')],
    ["types", "pair", file("src/list.ts", "+const rows = found as any;")],
    ["ui", "pair", file("src/Menu.vue")],
    ["size", "team", added("src/list.ts", 100)],
    ["size", "team", added("config/routes.yml", 400)],
    ["missing-tests", "pair", added("src/list.ts", 20)],
    ["weakened-tests", "pair", file("test/list.test.ts", '-it("sorts", run);', '+it.skip("sorts", run);')],
    ["weakened-tests", "pair", file("tests/test_list.py", "-assert rows == []")],
    ["weakened-tests", "pair", renamed("list_test.go", "list_test.go.off")],
    ["weakened-tests", "pair", file("package.json", '+"test": "vitest || true",')],
  ])("%s asks for %s and names its file (case %#)", (id, recipe, changed) => {
    expect(signal(id, [changed])?.files).toEqual([changed.path]);
    expect(assess([changed]).recipe).toBe(recipe);
  });

  it.each([
    ["migration", "a migration guide", [added("docs/migration/v2.md")]],
    ["migration", "the code that runs migrations", [added("src/DoctrineMigrations/Runner.php")]],
    ["size", "99 added lines of source, with their tests", [added("src/list.ts", 99), added("test/list.test.ts", 300)]],
    ["migration", "a fixture", [added("tests/migrations/0001_age.py")]],
    ["release", "a dependency's table", [bump("Cargo.toml", 'version = "@"', " [dependencies.left]")]],
    ["release", "a Maven parent", [bump("pom.xml", "    <version>@</version>", "   <parent>")]],
    ["release", "a lockfile", [bump("package-lock.json", '  "version": "@",')]],
    ["release", "a tool's version", [bump("ci.py", 'PYTHON_VERSION = "@"'), bump(".python-version", "@")]],
    ["release", "the next snapshot", [bump("build.gradle", "version = '@-SNAPSHOT'")]],
    ["release", "the next cycle's tuple", [file("shop/_version.py", "-    2,", "+    3,", '+    "dev",')]],
    ["release", "a new package", [file("package.json", '+  "version": "0.1.0",')]],
    ["release", "notes on an old release", [file("CHANGELOG.md", "+## 1.1.1 - 2020-01-01")]],
    [
      "release",
      "a section for the next one",
      [file("CHANGELOG.md", "+## 1.4.0 (unreleased)", " ## 1.3.0 - 2024-05-01")],
    ],
    ["release", "notes below a newer one", [file("CHANGELOG.md", " ## 2.0.0 - 2024-01-01", "+## 1.3.1 - 2024-05-01")]],
    ["public-api", "a type hint", [file("shop/cart.py", "-def total(items):", "+def total(items: list):")]],
    ["public-api", "a private function", [file("shop/cart.py", "-def _total(items):")]],
    ["public-api", "a private module", [file("shop/_cart.py", "-def total(items):")]],
    ["public-api", "wrapped parameters", [file("a.go", "-func Total(a int) {", "+func Total(", "+a int,", "+) {")]],
    ["public-api", "a moved function", [file("a.go", "-func Total() int {"), file("b.go", "+func Total() int {")]],
    ["public-api", "internal code", [file("internal/a.go", "-func Total() int {")]],
    ["public-api", "a new annotation", [file("A.java", "-public Long id() {", "+public @Nullable Long id() {")]],
    ["dependencies", "a script", [file("package.json", '+    "lint": "biome ci",')]],
    ["missing-tests", "tested code", [added("src/list.ts", 20), added("test/list.test.ts")]],
    ["missing-tests", "inline tests", [added("src/list.rs", 20), file("src/sort.rs", "+#[test]")]],
    [
      "weakened-tests",
      "moved tests",
      [file("test/a.js", "-expect(a).toBe(1)"), file("test/b.js", "+expect(a).toBe(1)")],
    ],
    [
      "size",
      "files that add no size",
      ["yarn.lock", "dist/a.js", "vendor/a.go", "po/de.po", "a.md"].map((path) => added(path, 900)),
    ],
  ])("%s is not raised by %s", (id, _name, files) => {
    expect(signal(id, files)).toBeUndefined();
  });

  it.each([
    file("UPGRADING.md", "+Call total instead."),
    file("docs/guide/migration.md", "+Call total instead."),
    file("changelog.d/12.md", "+Dropped support for callbacks."),
  ])("takes a note in $path as a sign that the code breaks its users", (note) => {
    expect(signal("public-api", [note, file("src/list.ts")])?.files).toEqual(["src/list.ts"]);
    expect(signal("public-api", [note])).toBeUndefined();
  });

  it("puts a destructive migration first", () => {
    const files = [
      added("migrations/1_a.sql", 9),
      { ...file("migrations/2_b.sql", "+drop table users;"), status: "added" },
    ];
    expect(signal("migration", files)).toMatchObject({
      reason: expect.stringContaining("drops"),
      files: ["migrations/2_b.sql", "migrations/1_a.sql"],
    });
  });

  it("does not take a migration's rollback for a loss of data", () => {
    const step = (...up) => ({
      ...file("migrations/2_b.sql", ...up, "+-- +goose Down", "+drop table b;"),
      status: "added",
    });
    expect(signal("migration", [step("+create table b (id int);")])?.reason).toBe("adds a database migration");
    expect(signal("migration", [step("+drop table a;")])?.reason).toContain("drops");
  });

  it("calls a change across five modules spread, but not five files of one", () => {
    const names = ["cart", "mail", "search", "stock", "tax"];
    expect(assess(names.map((name) => file(`src/${name}/a.ts`))).recipe).toBe("team");
    expect(assess(names.map((name) => file(`src/cart/${name}.ts`))).recipe).toBe("pair");
  });
});

describe("a change's title and description", () => {
  it.each([
    [{ title: "feat!: drop the callback" }, "team"],
    [{ title: "Tidy up", body: "Tidy.\r\n\r\nBREAKING CHANGE: no callback" }, "team"],
    [{ title: "Tidy up", body: "- [ ] Breaking change\n<!--\nBREAKING CHANGE: describe it\n-->" }, "pair"],
    [{ title: "A non-breaking change to lists" }, "pair"],
    [{ title: "chore(release): 2.0.0" }, "full"],
    [{ title: "Release the lock sooner" }, "pair"],
  ])("give the pull request %j the recipe %s", (text, recipe) => {
    expect(assess(change([file("src/list.ts")], text)).recipe).toBe(recipe);
  });

  it.each([
    ["Add a password reset flow", "", "full"],
    ["Search shows odd results", "A quote in the box allows SQL injection.", "full"],
    ["Migrate orders to the new table", "", "full"],
    ["Prepare the 2.0 release", "", "full"],
    ["Add an endpoint for invoices", "", "team"],
    ["Show the author's name", "1. Log in with a password\n2. Open a post", "pair"],
    ["Fix a typo in the authentication guide", "", "pair"],
    ["Migrate from Jest to Vitest", "", "pair"],
    ["List is empty", "- [x] This is not a security issue\n<!-- Report a vulnerability by mail -->", "pair"],
  ])("size the issue %j", (title, body, recipe) => {
    const assessment = assess(issue(title, body));
    expect(assessment.recipe).toBe(recipe);
    expect(assessment.risk.signals.flatMap(({ files }) => files)).toEqual([]);
  });
});
