import { expect, it } from "vitest";
import { printable, printableJson } from "../../src/text/terminal.ts";

it.each([
  ["\u001b[2Jx\u009b", "\\u{1b}[2Jx\\u{9b}"],
  ["a\rb\u202e", "a\\rb\\u{202e}"],
  ["::error::x", ": :error::x"],
  ["a\r\n  :::add-mask::x", "a\n  : : :add-mask::x"],
  ["a ##[error]x", "a ## [error]x"],
  ["std::vector<T>::new é", "std::vector<T>::new é"],
])("prints %j as %j", (text, printed) => {
  expect(printable(text)).toBe(printed);
});

it("prints JSON that reads back the same and holds no terminal or workflow command", () => {
  const value = { path: "##[error]\u009b2J\u202e\u{e0041}\n::error::é" };
  expect(JSON.parse(printableJson(value))).toEqual(value);
  expect(printableJson(value)).not.toMatch(/##\[|[\u009b\p{Cf}]|^\s*::/mu);
});
