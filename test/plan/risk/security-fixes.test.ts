import { describe, expect, it } from "vitest";
import { added, assess, file, signal } from "./changes.ts";

const FIXES = [
  ["bounds check", "src/read.c", "+if (offset + n > len) return -1;"],
  ["overflow", "src/sum.rs", "+let total = total.checked_add(n)?;"],
  ["how large or deep", "src/Tree.java", "+if (depth > MAX_DEPTH) fail();"],
  ["framed", "src/send.js", '+if (headers["transfer-encoding"]) close();'],
  ["cookies", "lib/jar.rb", '+name, value = cookie.split("=", 2)'],
  ["escaped", "shop/table.py", "-out += cell", "+out += escape(cell)"],
  ["allowed or trusted", "hook.go", "+if !allowList.Has(host) {"],
  ["links and paths", "shop/unpack.py", "+target = os.path.realpath(target)"],
  ["who may act", "app/Notes.php", "+if ($note->owner_id !== $id) {"],
  ["credentials are sent", "src/follow.js", "+delete headers.cookie;"],
  ["unguessable", "src/id.js", "-return Math.random();", "+return randomBytes(16);"],
  ["backtrack", "src/trim.js", "-return text.replace(/\\s*$/, '');"],
  ["whose record", "route/issue.go", "+if issue.RepoID != repo.ID {"],
  ["refuse more", "src/size.go", " func parseSize(s string) (int, error) {", "+\treturn 0, errSign"],
  ["comment about safety", "src/list.ts", "+// The order is untrusted.", "+check(order);"],
];

const TESTS = [
  ["hostile input", '+render("<img src=x onerror=alert(1)>");'],
  ["access is refused", "+expect(response.status).toBe(403);"],
  ["hostile input", '+send({ host: "a\\r\\nCookie: b" });'],
  ["credentials or permissions", '+it("keeps the password off a second host", run);'],
  ["a defence", '+it("does not leak the draft", run);'],
];

const code = file("src/list.ts");
const feature = added("src/feature.ts", 101);

describe("a small change", () => {
  it.each(FIXES)("is a security fix for its %s (case %#), but not as part of a feature", (reason, path, ...diff) => {
    expect(signal("security", [file(path, ...diff)])?.reason).toContain(reason);
    expect(signal("security", [file(path, ...diff), feature])).toBeUndefined();
  });

  it.each(TESTS)(
    "is a security fix if its new test shows %s, but not the test alone or with a feature",
    (reason, line) => {
      const test = file("test/list.test.ts", line);
      expect(signal("security", [code, test])).toMatchObject({
        reason: expect.stringContaining(reason),
        files: [code.path],
      });
      expect(signal("security", [test])).toBeUndefined();
      expect(signal("security", [feature, test])).toBeUndefined();
    },
  );

  it.each([
    ["a comparison outside native code", file("src/read.ts", "+if (offset > length) next();")],
    ["a style", file("src/menu.css", "+overflow: hidden;")],
    ["the Escape key", file("ui/src/menu.js", '+if (key === "Escape") close();')],
    ["a script", file("scripts/pack.py", "+root = os.path.realpath(root)")],
    ["a mock", file("lib/mock_request.rb", '+cookie.split("=")')],
    ["a status's name", file("lib/status.rb", "+413 => 'Content Too Large',")],
    ["a refusal outside a parser", file("src/sum.go", " func total() (int, error) {", "+\treturn 0, errSign")],
    ["an error that a parser passes on", file("src/sum.go", " func parse() (int, error) {", "+\treturn 0, err")],
  ])("is no security fix for %s", (_name, changed) => {
    expect(signal("security", [changed])).toBeUndefined();
  });
});

describe("a change of any size", () => {
  it.each([
    ["a fuzzer found", added("tests/images/crash-0e16d3bfb83be873.tif")],
    ["new security test", file("test/sql-injection/order.test.ts", "+run();")],
    ["against an attack", file("test/range.test.ts", "+// An out-of-bounds read.")],
    ["security note", file("CHANGELOG.md", "+### Security")],
    ["security note", file("docs/releases/2.1.rst", "+Prevents response splitting.")],
  ])("is security work if a test or note shows it: %s (case %#)", (reason, testOrNote) => {
    expect(signal("security", [feature, testOrNote])?.reason).toContain(reason);
  });

  it("is not security work for a test that names an attack and is only reworded", () => {
    expect(signal("security", [feature, file("test/a.js", '-test("XSS", f)', '+it("XSS", f)')])).toBeUndefined();
  });

  it("is security work when it changes which TLS versions are spoken", () => {
    expect(signal("security", [feature, file("net.c", "+options |= SSL_OP_NO_TLSv1;")])?.files).toEqual(["net.c"]);
  });
});

describe("the security signal stays quiet about", () => {
  it.each([
    ["a docstring", "shop/a.py", " def run(job):", '     """Runs it.', "+    eval(job)", '     """'],
    ["prose in a docstring whose start is unseen", "shop/a.py", "+    The job may call eval(text) later."],
    ["a docstring's field", "shop/a.py", "+    :param password: bcrypt"],
    ["a block comment without stars", "src/a.c", " /* Once did", "+   strcpy(a, b);", " */"],
    ["a scanner's list of findings", "config/brakeman.ignore", '+"code": "eval(params[:a])",'],
    ["a mock server", "internal/mocks/oidc.go", "+start()"],
    ["a fuzzer's build", "fuzz/build.sh", "+SANITIZER=address"],
    ["a playground", "playground/app.js", "+bcrypt.hash(a)"],
    ["a login page's script", "frontend/src/login.js", "+focus()"],
    ["a workflow's script", ".github/scripts.sh", "+sanitize $name"],
    ["a form's CSRF field", "views/a.blade.php", "+{!! csrf_field() !!}"],
    ["a word that survives an edit", "src/a.go", "-log(a, password)", "+log(b, password)"],
    ["a long help text", "src/a.js", `+help: "${"Where the master key is kept. ".repeat(20)}",`],
  ])("%s", (_name, path, ...diff) => {
    expect(assess([file(path, ...diff)]).recipe).toBe("pair");
  });
});

describe("the security signal still reads", () => {
  it.each([
    ["code after a docstring", "shop/a.py", " def run(job):", '     """Runs it."""', "+    eval(job)"],
    ["code after quotes that may close a docstring", "shop/a.py", '     """', "+    eval(job)"],
    ["SQL in triple quotes", "shop/a.py", ' query = f"""', "+    SELECT a b c FROM t WHERE id = {id}", ' """'],
    ["code of keywords", "shop/a.py", "+    return a if b else eval(job)"],
    ["code after a block comment", "src/a.c", " /* Once", "+ more */ strcpy(a, b);"],
    ["code that a block comment now hides", "src/a.c", "+/*", "-strcpy(a, b);", "+*/"],
  ])("%s", (_name, path, ...diff) => {
    expect(assess([file(path, ...diff)]).recipe).toBe("full");
  });
});
