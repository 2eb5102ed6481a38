import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { code, codeBlock, prose, table } from "../../src/text/markdown.ts";
import { rendered } from "../support/rendered.ts";

const PIECES = [
  ..."`|\\ *_~$[]()<>!&#@:.-+=,;1a\n",
  ...["``", "```", "@team", "#1", "GH-1", "a@b.co", "https://x.io", "www.x.io", ":tada:", "deadbeef", "&#64;"],
  ...["<img src=x>", "</details>", "<!--", "[a](b)", "[^1]", "1. ", "---", "\u202e", "\u001b"],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 10 }).map((parts) => parts.join(""));
const forAnyText = (check) => fc.assert(fc.property(hostile, check), { seed: 6, numRuns: 500 });

describe.each([
  ["code", code],
  ["prose", prose],
])("%s", (_name, write) => {
  it("pings, links and renders nothing", () => {
    forAnyText((text) => {
      const { tags, outsideCode, html } = rendered(write(text));
      expect(["code", "p"]).toEqual(expect.arrayContaining(tags));
      expect(outsideCode).not.toMatch(/[@#]|GH-1|:\/\/|www\.x|:tada:|deadbeef/);
      expect(html).not.toMatch(/[\p{Cc}\p{Cf}]/u);
    });
  });

  it("stays in its table cell, and reads there as it does in a paragraph", () => {
    forAnyText((text) => {
      const { html } = rendered(table(["a", "b"], [[`x ${write(text)} x`, "last"]]));
      const cells = [...html.matchAll(/<td>(.*)<\/td>/g)].map(([, cell]) => cell);
      expect(cells).toEqual([rendered(`x ${write(text)} x`).html.slice(3, -4), "last"]);
    });
  });

  it("shortens long text and keeps both ends", () => {
    const { text } = rendered(write(`start ${"😀 ".repeat(50_000)}end`));
    expect(text).toMatch(/^start .{150,1000}end$/);
    expect(text).not.toMatch(/\p{Cs}/u);
  });
});

it.each(["src/a.ts", "`a`", "a``b", "a|b", "a\\|b", " a ", "<b>&amp;</b>", "فایل‌ها.md"])(
  "code shows %j as it is",
  (text) => {
    expect(rendered(code(text)).text).toBe(text);
  },
);

it("code spells out what cannot be seen", () => {
  expect(code("a\nb\u202e.ts")).toBe("`a\\nb\\u{202e}.ts`");
});

it("prose keeps our own sentences readable", () => {
  expect(prose("Unknown key `gate.aprovals` (line 2). Ask @team, or see #1.")).toBe(
    "Unknown key `gate.aprovals` (line 2). Ask `@team`, or see `#1`.",
  );
});

it("a code block cannot be closed from inside", () => {
  expect(rendered(codeBlock("yaml", "a\n```\n<b>")).block("yaml")).toBe("a\n```\n<b>\n");
});
