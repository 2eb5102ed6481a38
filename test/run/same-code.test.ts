import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compareCode } from "../../src/run/rules/same-code.ts";

const edit = (path: string, before: string, after: string) => compareCode([{ path, before, after }]);
/** Compares two sets of files. */
const change = (before: Record<string, string>, after: Record<string, string>) =>
  compareCode(
    Object.keys({ ...before, ...after }).map((path) => ({
      path,
      before: before[path] ?? "",
      after: after[path] ?? "",
    })),
  );

describe("comments and layout", () => {
  it.each([
    ["a.js", "f(a,b);g('x')", '// Why.\nf(\n  a, /* one */\n  b,\n);\n\ng("x")\n'],
    ["a.js", "if (a) b()\nx = y.z()", "if (a)\n  b()\nx = y\n  .z()"],
    ["a.js", "x = /'[/]/; // a\ny = a / b; // c /", "x = /'[/]/; // b\ny = a / b; // d /"],
    ["a.js", "x = `a${b /* c */}`", "x = `a${ b }`"],
    ["a.ts", "const a = <T>b; // it's\nc! / 2; // a", "const a = <T>b;\nc! / 2;"],
    ["a.tsx", "x = <p a={b}>It's here<B /></p>", "x = <p\n a={b}>\n  It's\n  here\n {/* c */}\n <B/>\n</p>"],
    [
      "a.py",
      "def f(a):\n  return g(a,1)",
      '"""Doc."""\ndef f(a):\n    """\n    >>> f(1)\n    """\n    # c\n    return g(\n  a, 1,\n)\n',
    ],
    ["a.py", 'x = f"{a["k"]:#x}" # a\r\n', 'x = f"{a["k"]:#x}" # b\n'],
    ["a.go", "package a\nfunc f() { g(a, `//`) }", "// Package a.\npackage a\n\nfunc f() {\n\tg(a,\n`//`,\n)\n}\n"],
    [
      "a.rs",
      "fn f<'a>(x: &'a str) { g('\"', r#\"\"\"#) }",
      "/// ```\n/// f()\n/* a /* b */ c */\nfn f<'a>(x: &'a str) {\n g('\"', r#\"\"\"#)\n}",
    ],
    ["A.java", "class A { char c = '\"'; }", "/** Doc. */\nclass A\n{\n  char c = '\"';\n}"],
    ["a.kt", 'val a = f("${b["c"]}").g()', '// c\nval a = f("${b["c"]}")\n  .g()'],
    ["a.cs", 'var a = @"\\"; // a', 'var a = @"\\"; // b'],
    ["a.c", "#include <a.h>\nint f(){return 1;}", "/* c */\n#include <a.h> // c\n\nint f()\n{\n  return 1;\n}"],
    ["a.rb", 'def f\n  "#{a["b"]}" =~ /#x/ # a\nend', '# c\ndef f\n\n    "#{a["b"]}" =~ /#x/ # b\nend\n'],
    [
      "a.sh",
      '#!/bin/sh\ncase $# in a) b "$(c "d")";; esac',
      '#!/bin/sh\n# it\'s\n  case $# in a) b  "$(c "d")";; esac # c\n',
    ],
    ["a.css", "a,b{color:red;}", "/* c */\na,\nb {\n  color: red;\n}\n"],
  ])("are no change in %s: %j", (path, before, after) => expect(edit(path, before, after)).toBe("same"));

  it.each([
    ["a.js", "return a", "return\na"],
    ["a.js", "a\n++\nb", "a++\nb"],
    ["a.js", "return /* #__PURE__ */ a", "return /* #__PURE__ */\na"],
    ["a.py", 'x = f"{a}#" "b"', 'x = f"{a}#" "c"'],
    ["a.c", "f();", "f(); /* *\\\n/ g(); /* */"],
    ["a.css", ".a .b{}", ".a/**/.b{}"],
    ["a.js", "a + +b", "a++ b"],
    ["a.js", "if (a)\nb()", "if (a);\nb()"],
    ["a.js", "x = [a,]", "x = [a,,]"],
    ["a.js", "x = /a b/", "x = /a  b/"],
    ["a.js", "if (a) /[//]a/.test(b)", "if (a) /[//]b/.test(b)"],
    ["a.js", "x = `// a`", "x = `// b`"],
    ["a.js", "x = `${`/* a */`}`", "x = `${`/* b */`}`"],
    ["a.js", "f()", "/* #__PURE__ */ f()"],
    ["a.js", "#!/bin/node\nf()", "#!/bin/deno\nf()"],
    ["a.js", "// a b()", "// a\u2028b()"],
    ["a.ts", "f()", "// @ts-nocheck\nf()"],
    ["a.jsx", "x = <p>// a\n</p>", "x = <p>// b\n</p>"],
    ["a.jsx", "x = <p><a/> <b/></p>", "x = <p><a/>\n<b/></p>"],
    ["a.py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()"],
    ["a.py", "x = (a,)", "x = (a)"],
    ["a.py", "x[a,]", "x[a]"],
    ["a.py", 'x = """a"""', 'x = """b"""'],
    ["a.py", 'x = (\n"a"\n)', 'x = (\n"b"\n)'],
    ["a.py", 'f"{a()}"', 'f"{b()}"'],
    ["a.py", 'x = f"{a:d}"', 'x = f"{a: d}"'],
    ["a.py", "x = 1", "# coding: latin-1\nx = 1"],
    ["a.go", "//go:build linux\npackage a", "//go:build windows\npackage a"],
    ["a.go", 'package a\n// int a;\nimport "C"', 'package a\n// int b;\nimport "C"'],
    ["a.go", "func f() { return g() }", "func f() { return\ng() }"],
    ["a.rs", "let a = (b,);", "let a = (b);"],
    ["a.rs", "#[cfg(a)]\nfn f() {}", "#[cfg(b)]\nfn f() {}"],
    ["A.java", "// a\nint a;", "// a \\u000a int b;\nint a;"],
    ["a.kt", "val a = b - c", "val a = b\n- c"],
    ["a.c", "#include <a.h>", "#include <b.h>"],
    ["a.c", "#define A(x) x", "#define A (x) x"],
    ["a.c", "#define A 1\nf();", "#define A 1 f();"],
    ["a.c", "// a\nf();", "// a \\\nf();"],
    ["a.rb", "f -1", "f - 1"],
    ["a.rb", "x = <<~A\n # a\nA\n", "x = <<~A\n # b\nA\n"],
    ["a.rb", "x = %w[a # b\n]", "x = %w[a # c\n]"],
    ["a.rb", "x = 1", "# frozen_string_literal: true\nx = 1"],
    ["a.sh", "a=b", "a = b"],
    ["a.sh", "echo a#b", "echo a#c"],
    ["a.sh", "echo ${a:- #b}", "echo ${a:- #c}"],
    ["a.sh", "cat <<A\n# a\nA\n", "cat <<A\n# b\nA\n"],
    ["a.css", "a :hover{}", "a:hover{}"],
    ["a.css", "a{b:url(/*a*/)}", "a{b:url(/*b*/)}"],
  ])("can matter in %s: %j", (path, before, after) => expect(edit(path, before, after)).toBe("different"));

  it.each([
    ["an unknown language", "a.xyz", "a", "a "],
    ["a binary file", "a.js", "\0", "\0 "],
    ["an unterminated string", "a.js", 'f("a', 'f( "a'],
    ["an unterminated comment", "a.js", "f()", "f() /*"],
  ])("prove nothing in %s", (_, path, before, after) => expect(edit(path, before, after)).toBe("different"));
});

describe("logic", () => {
  it.each([
    ["another operator", "balance += x", "balance -= x"],
    ["another function", "Math.min(a, b)", "Math.max(a, b)"],
    ["another value", "const a = true", "const a = false"],
    ["swapped arguments", "function f(a, b) { g(a, b) }", "function f(a, b) { g(b, a) }"],
    ["swapped parameters", "function f(a, b) { g(a, b) }", "function f(b, a) { g(a, b) }"],
    ["reordered statements", "a();\nb();", "b();\na();"],
    ["reordered variables", "const a = f();\nconst b = g();", "const b = g();\nconst a = f();"],
    ["another string", 'f("a")', 'f("b")'],
    ["another import", 'import a from "./safe.js";\na()', 'import a from "./fast.js";\na()'],
    ["reordered imports", 'import a from "a";\nimport b from "b";', 'import b from "b";\nimport a from "a";'],
    ["removed code", "function a() {}\nfunction b() {}", "function b() {}"],
    ["a lost export", "export function a() {}\nfunction b() {}", "function b() {}\nfunction a() {}"],
    ["a definition that becomes conditional", "if (a) {}\nfunction b() {}", "if (a) {\nfunction b() {}\n}"],
  ])("is changed by %s", (_, before, after) => expect(edit("a.js", before, after)).toBe("different"));
});

describe("renames", () => {
  const rename = (path: string, code: string, from: string, to: string) =>
    edit(path, code, code.replace(new RegExp(`\\b${from}\\b`, "g"), to));

  it.each([
    ["a.js", "function f(n) { const old = n * 2; return `${old}`; }"],
    ["a.js", "module.exports = (old) => old + 1;"],
    ["a.js", "function old() {}\nold();\nmodule.exports = { old };"],
    ["a.ts", "class A { old() {} b() { this.old() } }"],
    ["a.jsx", "const old = 1;\nx = <p a={old} />"],
    ["a.py", 'def f(old):\n  return f"{old}"'],
    ["a.py", "class A:\n  def old(self): pass\n  def b(self): self.old()"],
    ["a.go", "package a\nfunc f() int {\n old, err := g()\n return old\n}"],
    ["a.go", "package a\nfunc (s *S) old() {}\nfunc (s *S) b() { s.old() }"],
    ["a.rs", "fn old() {}\nfn main() { old(); }"],
    ["A.java", "class A { int old() { return 1; } int b() { return old(); } }"],
    ["a.c", "int f() { int old = 1; return old; }"],
    ["a.kt", "fun f() { val old = 1\n g(old) }"],
    ["a.rb", "def f\n  old = 1\n  g(old)\nend"],
  ])("are seen in %s: %j", (path, code) => expect(rename(path, code, "old", "fresh")).toBe("moved-or-renamed"));

  it.each([
    ["a library's member", "a.js", "const min = Math.min(a, b); f(min)"],
    ["a library's member behind a function", "a.js", "function min() { return Math.min() }\nmin()"],
    ["a built-in", "a.py", "def f():\n  min = min(a, b)\n  return min"],
    ["a built-in used elsewhere", "a.py", "def f(min): return min\ndef g(): return h(min)"],
    ["an undeclared name", "a.js", "f(min)"],
    ["an imported name", "a.js", 'import { min } from "lodash";\nmin()'],
    ["a destructured name", "a.js", "const { min } = Math;\nf(min)"],
    ["a key", "a.js", "const min = 1;\nf({ min })"],
    ["a keyword argument", "a.py", "min = 1\nf(min=min)"],
    ["an inherited field", "a.py", "def f(self, min):\n  self.min = min"],
    ["a function that only others call", "a.js", "export function min() {}"],
    ["a name that is already in use", "a.js", "const min = 1;\nf(min, max)"],
    ["a type in Java", "A.java", "class A { void f(min a) { min b = a; } }"],
    ["a type in C", "a.c", "void f() { const min a; struct min b; g((min) a); }"],
    ["a borrowed name", "a.rs", "fn f() { g(&mut min); h(min); }"],
    ["an argument of `fn`", "a.py", "def f():\n  fn(min)\n  g(min)"],
    ["a member in an export list", "a.js", "function min() {}\nmodule.exports = { min, a: Math.min };"],
    ["a shell variable", "a.sh", "min=1\nf $min"],
    ["a CSS class", "a.css", ".min{}"],
  ])("do not cover %s", (_, path, code) => expect(rename(path, code, "min", "max")).toBe("different"));

  it.each([
    ["a use", "a.js", "const a = 1;\nf(a, a)", "const b = 1;\nf(b, a)"],
    ["a format string", "a.rs", 'fn f() { let a = 1; g(a, "{a}") }', 'fn f() { let b = 1; g(b, "{a}") }'],
    ["a lookup by name", "a.py", 'def a(): pass\na()\nglobals()["a"]', 'def b(): pass\nb()\nglobals()["a"]'],
  ])("must not miss %s", (_, path, before, after) => expect(edit(path, before, after)).toBe("different"));

  it("follow a name into the files that import it", () => {
    const files = (name) => ({
      "a.js": `export function ${name}() {}`,
      "b.js": `import { ${name} } from "./a.js";\n${name}();`,
    });
    expect(change(files("sum"), files("total"))).toBe("moved-or-renamed");
  });
});

describe("moves", () => {
  const sum = 'import { z } from "./z.js";\nexport const sum = () => z;\n';
  const user = (from: string) => `import { sum } from "${from}";\nsum();\n`;
  const before = { "src/a.js": sum, "src/b.js": user("./a.js") };

  it("cover a file, with its own imports and its users'", () => {
    const after = { "src/lib/a.js": sum.replace("./z", "../z"), "src/b.js": user("./lib/a.js") };
    expect(change(before, after)).toBe("moved-or-renamed");
  });

  it.each([
    ["imports that then mean other files", { "src/lib/a.js": sum, "src/b.js": user("./lib/a.js") }],
    ["a user that imports another module", { "src/c.js": sum, "src/b.js": user("./other.js") }],
    ["a package of the same name", { "src/c.js": sum, "src/b.js": user("c") }],
    ["an import that is slipped in", { "src/c.js": `import x from "x";\n${sum}`, "src/b.js": user("./c.js") }],
    ["a copy", { "src/c.js": sum, "src/d.js": sum, "src/b.js": user("./c.js") }],
    ["another extension", { "src/a.cjs": sum, "src/b.js": user("./a.cjs") }],
  ])("do not cover %s", (_, after) => expect(change(before, after)).toBe("different"));

  it.each([
    ["CommonJS", "a.js", "lib/a.js", "module.exports = 1;", "b.js", 'f(require("./a"))', 'f(require("./lib/a"))'],
    [
      "an alias",
      "src/a.ts",
      "src/x/a.ts",
      "export const a = 1;",
      "src/b.ts",
      'import { a } from "@/a"',
      'import { a } from "@/x/a"',
    ],
    ["Python", "p/a.py", "p/x/c.py", "def f(): pass", "p/b.py", "from p.a import f\nf()", "from p.x.c import f\nf()"],
    [
      "a Python module",
      "p/a.py",
      "p/c.py",
      "def f(): pass",
      "p/b.py",
      "from . import a\na.f()",
      "from . import c\nc.f()",
    ],
    [
      "Go",
      "x/a/a.go",
      "y/a/a.go",
      "package a\nfunc F() {}",
      "b.go",
      'package b\nimport "m/x/a"\nvar v = a.F',
      'package b\nimport "m/y/a"\nvar v = a.F',
    ],
    [
      "Rust",
      "src/a.rs",
      "src/c.rs",
      "pub fn f() {}",
      "src/lib.rs",
      "mod a;\nuse crate::a::f;",
      "mod c;\nuse crate::c::f;",
    ],
    ["C", "a.h", "x/a.h", "int f();", "b.c", '#include "a.h"\n', '#include "x/a.h"\n'],
    ["Ruby", "a.rb", "x/a.rb", "A = 1", "b.rb", 'require_relative "a"', 'require_relative "x/a"'],
  ])("are followed in %s", (_, from, to, code, importer, was, is) => {
    expect(change({ [from]: code, [importer]: was }, { [to]: code, [importer]: is })).toBe("moved-or-renamed");
    expect(edit(importer, was, is)).toBe("different");
  });

  it("cover a Java class and its package line", () => {
    const files = (name) => ({
      [`j/${name}/A.java`]: `package ${name};\nclass A {}`,
      "j/z/B.java": `package z;\nimport ${name}.A;\nclass B { A a; }`,
    });
    expect(change(files("x"), files("y"))).toBe("moved-or-renamed");
  });

  it("cover a definition, if its names still mean the same", () => {
    const [f, g] = ["def f():\n  return floor(1)\n", "def g():\n  return f()\n"];
    const split = (module) => ({ "a.py": `from b import f\n${g}`, "b.py": `from ${module} import floor\n${f}` });
    const whole = { "a.py": `from math import floor\n${f}${g}` };
    expect(change(whole, split("math"))).toBe("moved-or-renamed");
    expect(change(whole, split("numpy"))).toBe("different");
    expect(edit("a.py", f + g, g + f)).toBe("moved-or-renamed");
    expect(edit("a.py", `@route\n${f}@route\n${g}`, `@route\n${g}@route\n${f}`)).toBe("different");
  });

  it.each([
    ["a condition", "a.c", "#if A\n", "int f() {}\n", "#endif\n"],
    ["a variable that it reads", "a.py", "X = 1\n", "def f(a=X): pass\n", "X = 2\n"],
    ["a directive", "a.go", "package a\nvar x = 1\n//go:noinline\n", "func f() {}\n", "func g() {}\n"],
    ["a call, with another call in tow", "a.js", "", "function f() {}\n(a)();\n", "b();\n"],
  ])("do not cover a definition that passes %s", (_, path, start, definition, other) =>
    expect(edit(path, start + definition + other, start + other + definition)).toBe("different"),
  );

  it("do not cover definitions that trade places", () => {
    const [one, two] = ["export function f() { return 1 }\n", "export function f() { return 2 }\n"];
    expect(change({ "a.js": one, "b.js": two }, { "a.js": two, "b.js": one })).toBe("different");
    expect(edit("a.js", one + two, two + one)).toBe("different");
  });

  it("do not cover Go code that is then built for one platform", () => {
    const code = "package a\nfunc F() {}";
    expect(change({ "a/a.go": code }, { "a/b.go": code })).toBe("moved-or-renamed");
    expect(change({ "a/a.go": code }, { "a/a_linux.go": code })).toBe("different");
  });
});

describe("hostile input", () => {
  const PATHS = ["a.tsx", "a.py", "a.go", "a.rs", "a.kt", "a.cs", "a.c", "a.rb", "a.sh", "a.css"];

  it.each([
    "(",
    "`${",
    "<a>",
    "/*",
    " ",
    "/[",
    "url(",
    '@"',
    "import a.",
    "a;",
    "@a\n",
    "from . ",
    "'a",
    "<<A ",
    "1",
    "#",
  ])("of repeated %j takes little time", (piece) => {
    const text = piece.repeat(100_000 / piece.length);
    const started = process.cpuUsage();
    for (const path of PATHS) expect(edit(path, `x\n${text}`, `y\n${text}`)).toBe("different");
    // Quadratic work on this much text takes minutes. CPU time does not grow when the machine is busy.
    expect(process.cpuUsage(started).user / 1000).toBeLessThan(20_000);
  });

  it("never throws, and never hides a change in the first line", () => {
    const pieces = fc.constantFrom(..."\"'`/\\#$%{}()[]<>*=,;:@ \n\ta1".split(""), "import ", "<<A", '"""', "f");
    fc.assert(
      fc.property(fc.constantFrom(...PATHS), fc.array(pieces, { maxLength: 30 }), (path, parts) => {
        expect(edit(path, `f(1)\n${parts.join("")}`, `f(2)\n${parts.join("")}`)).toBe("different");
      }),
      { numRuns: 3000 },
    );
  });
});
