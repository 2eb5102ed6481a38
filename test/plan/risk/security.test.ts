import { describe, expect, it } from "vitest";
import { assess, change, file, renamed, signal } from "./changes.ts";

describe("the security signal", () => {
  it.each([
    ["src/user.ts", "+const claims = jwt.decode(raw);", "token checks"],
    ["src/user.ts", "-if (!user.isAdmin) throw new Error();", "permission checks"],
    ["src/find.ts", "+db.query(`SELECT * FROM t WHERE id = ${id}`);", "builds SQL"],
    ["src/Post.tsx", "+<p dangerouslySetInnerHTML={{ __html: body }} />", "unescaped"],
    ["src/merge.js", '-if (key === "__proto__") continue;', "prototype pollution"],
    ["shop/views.py", "-@login_required", "permission checks"],
    ["shop/jobs.py", "+subprocess.run(cmd, shell=True)", "shell commands"],
    ["shop/jobs.py", "+job = pickle.loads(data)", "deserialises"],
    ["shop/find.py", "+cur.execute(f\"SELECT * FROM t WHERE name = '{name}'\")", "builds SQL"],
    ["shop/find.py", '+cur.execute("SELECT * FROM t WHERE id = %s" % id)', "builds SQL"],
    ["shop/settings.py", "+SESSION_COOKIE_SECURE = False", "browser protections"],
    ["client.go", "+InsecureSkipVerify: true,", "certificates"],
    ["files.go", '-if strings.Contains(name, "..") {', "path traversal"],
    ["find.go", "+q := fmt.Sprintf(\"SELECT a FROM t WHERE b = '%s'\", b)", "builds SQL"],
    ["src/buf.rs", "+unsafe { ptr.add(n).read() }", "raw memory"],
    ["app/models/post.rb", '+where("title = #{title}")', "raw SQL"],
    ["lib/list.rb", "-header.split(/\\s*,\\s*/)", "backtrack"],
    ["app/User.php", "+return password_verify($given, $stored);", "password"],
    ["src/Find.java", '+run("SELECT a FROM t WHERE id = " + id);', "builds SQL"],
    ["src/Web.kt", "+http.csrf().disable()", "browser protections"],
    ["Api/Orders.cs", "+[AllowAnonymous]", "permission checks"],
    ["src/name.c", "+strcpy(buffer, name);", "raw memory"],
    ["Sources/Sign.swift", "+let mac = HMAC<SHA256>(key: key)", "cryptography"],
    ["db/roles.sql", "+GRANT ALL ON orders TO reporter;", "privileges"],
    ["infra/net.tf", '+cidr_blocks = ["0.0.0.0/0"]', "privileges"],
    [".github/workflows/ci.yml", "+on: pull_request_target", "untrusted code"],
    [".github/CODEOWNERS", "+* @someone", "who must review"],
    ["src/list.ts", "+// Stops an attacker from reading other rows.", "attack"],
    ["src/auth/keep.ts", "+const days = 300;", "authentication code"],
    ["src/auth/keep.ts", '+return "a/b"', "authentication code"],
    ["src/list.ts", `+${"pad(); ".repeat(500)}eval(input)`, "as code"],
  ])("sends %s to full (case %#)", (path, line, reason) => {
    expect(signal("security", [file(path, line)])).toEqual({
      id: "security",
      recipe: "full",
      files: [path],
      lines: [expect.objectContaining({ file: path, line: 1 })],
      reason: expect.stringContaining(reason),
    });
    expect(assess([file(path, line)]).recipe).toBe("full");
  });

  it.each([
    ["an author", "src/authors/author.ts", "+const author = post.authorName;"],
    ["a lexer's token", "src/lexer/token.ts", "+const token = nextToken(tokens);"],
    ["a model's tokens", "src/usage.py", "+total_tokens += reply.max_tokens"],
    ["a database session", "shop/store.py", "+session.commit()"],
    ["a hash table", "src/table.rs", "+let slot = hash(key) % size;"],
    ["an ARIA role", "src/Menu.tsx", '+<ul role="menu">'],
    ["a regular expression's exec", "src/scan.js", "+const found = pattern.exec(text);"],
    ["a model's eval mode", "train.py", "+model.eval()"],
    ["bound SQL parameters", "shop/find.py", '+cur.execute("SELECT * FROM t WHERE id = %s", (id,))'],
    ["a tagged SQL template", "src/find.ts", "+await sql`SELECT * FROM t WHERE id = ${id}`;"],
    ["walking folders", "src/walk.rs", "+// Speeds up directory traversal."],
    ["help text", "src/options.js", '+help: "Where the master key and the password are kept",'],
    ["a comment in auth code", "src/auth/keep.ts", "+// Lasts a day."],
    ["the login page's styles", "src/login/login.css", "+.password { margin: 0 }"],
    ["docs about security", "docs/security/auth.md", "+Use bcrypt, and beware of XSS."],
    ["a test about security", "test/auth/xss.test.ts", '+it("stops XSS", () => jwt.verify(token));'],
    ["a translation", "lang/de/auth.php", "+'password' => 'Passwort',"],
    ["a lockfile", "package-lock.json", '+"bcrypt": "6.0.0",'],
  ])("stays quiet about %s", (_name, path, line) => {
    expect(assess([file(path, line)]).recipe).toBe("pair");
  });

  it("follows a file out of a security folder", () => {
    expect(assess([renamed("src/auth/check.ts", "docs/check.ts")]).recipe).toBe("full");
  });

  it("passes over a change of line endings", () => {
    expect(assess([file("src/auth/check.ts", "-verifyToken(t) ", "+verifyToken(t)")]).recipe).toBe("pair");
  });

  it("sees a check that was only indented into another block", () => {
    expect(assess([file("shop/views.py", "-check_permission(u)", "+    check_permission(u)")]).recipe).toBe("full");
  });

  it("points at the code when only its test or release note names the attack", () => {
    for (const testOrNote of [
      file("test/range.test.ts", '+it("resists ReDoS", run);'),
      file("CHANGELOG.md", "+* Fix a vulnerability"),
    ]) {
      expect(signal("security", [testOrNote, file("src/range.ts")])?.files).toEqual(["src/range.ts"]);
    }
  });

  it("believes a title, unless only docs change", () => {
    const title = "fix(security): bound the range";
    expect(assess(change([file("src/range.ts")], { title })).recipe).toBe("full");
    expect(assess(change([file("README.md")], { title })).recipe).toBe("pair");
  });

  it("does not read the release notes that a dependency update quotes", () => {
    const bump = file("package.json", '-    "left": "1.0.0"', '+    "left": "1.0.1"');
    const text = { title: "Bump left from 1.0.0 to 1.0.1", body: "Fixes CVE-2020-1\nBREAKING CHANGE: none" };
    expect(assess(change([bump], text)).recipe).toBe("pair");
  });
});
