import { expect, test } from "vitest";
import { stripHiddenContent, stripInvisibleCharacters } from "../../../src/label-flow/rules/hidden-content.ts";

test.each([
  ["a comment", "a <!-- HIDDEN --> b"],
  ["a comment over several paragraphs", "a\n\n<!--\n\nHIDDEN\n\n```\nHIDDEN\n```\n-->\n\nb"],
  ["a comment that never ends", "a\n\nb\n\n<!-- HIDDEN"],
  ["a fence inside an HTML block, where it is no fence", "a\n\n<div>\n```\n<!-- HIDDEN -->\n```\n</div>\n\nb"],
  ["backticks inside an HTML block", "a\n\n<div>`<!-- HIDDEN -->`</div>\n\nb"],
  ["a fence that an invisible character spoils", "a\n`\u200b`\u200b`\n<!-- HIDDEN -->\n\nb"],
  ["a processing instruction", "a <?x HIDDEN ?> b"],
  ["attributes", `a <span title="x > HIDDEN" data-x = 'HIDDEN' HIDDEN>b</span>`],
  ["a closing tag's attributes", "a\n\n<div>b</div HIDDEN>"],
  ["an image's description", "a ![HIDDEN [too]](x.png 'HIDDEN') b"],
  ["a link's title", "a [b](https://example.com (HIDDEN))"],
  ["a definition used as a comment", "a\n\n[//]: # (HIDDEN)\n\nb"],
  ["a definition that nothing uses", "a\n\n[HIDDEN]: https://example.com/HIDDEN\n\nb"],
  ["the title of one that is used", 'a [b]\n\n[b]: https://example.com\n  "HIDDEN"'],
  ["the words after a fence", "a\n\n```js HIDDEN\nb\n```"],
])("%s is dropped", (_name, text) => {
  expect(stripHiddenContent(text)).toMatch(/^a.*b/s);
  expect(stripHiddenContent(text)).not.toMatch(/hidden/i);
});

test.each([
  "The `<?php` tag breaks the page.\n\nSo does `<!DOCTYPE html>`, and `<!--`. Fix all three.",
  '`<input type="text" disabled>` loses focus',
  "```html\n<!-- shown -->\n<a href='x'>y</a>\n```",
  "- a list\n\n  ```html\n  <!-- shown -->\n  ```\n\n> a quote\n> goes on",
  "Indented:\n\n    <!-- shown -->",
  "If a <? b, or a <b c, then **stop** [here](https://example.com/a_b) or <https://example.com>.",
  "| a | b |\n|---|---|\n| 1 | 2 |",
])("what a reader sees stays as it is: %j", (text) => {
  expect(stripHiddenContent(text)).toBe(text);
  expect(stripHiddenContent(`\ufeff${text.replaceAll("\n", "\r\n")}`)).toBe(text);
});

test("invisible characters go, also as entities, from code and from titles", () => {
  expect(stripHiddenContent("a\u200b\u{e0041}&#x200b;&#917569;&#65; `b\u202e`\0")).toBe("a&#65; `b`");
  expect(stripInvisibleCharacters(" a\u2066\ufe0fb ")).toBe("ab");
});

test.each([">", "- ", "1. > "])("endless nesting with %j is cut short", (mark) => {
  expect(stripHiddenContent(`${mark.repeat(13_000)}a`)).toMatch(/^.{20,60}a$/);
});
