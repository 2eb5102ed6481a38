import { describe, expect, it } from "vitest";
import { reapply } from "../../src/gate/reapply.ts";
import { blobId, readBlob } from "./world/blobs.ts";

/** A file is its text, or its mode and text. */
function tree(files) {
  const entry = ([mode, text]) => ({ mode, oid: blobId(text) });
  const present = Object.entries(files).filter(([, file]) => file !== null);
  return new Map(present.map(([path, file]) => [path, entry(Array.isArray(file) ? file : ["100644", file])]));
}

function changedPaths(versions, blob = readBlob) {
  const [oldBase, oldHead, newBase, newHead] = versions.map(tree);
  return reapply({ oldBase, oldHead, newBase, newHead }, blob);
}

/** One file as it is in the old base, the old head, the new base and the new head. */
const holds = (versions, blob?) =>
  changedPaths(
    versions.map((f) => ({ f })),
    blob,
  ).length === 0;
const lines = (letters, end = "\n") => [...letters].map((letter) => letter + end).join("");
const merging = (end = "\n") => ["abcde", "Abcde", "abcdE", "AbcdE"].map((letters) => lines(letters, end));
const executable = (text) => ["100755", text];

describe("the same change on a new base", () => {
  it.each([
    ["an edit", ["a", "b", "a", "b"]],
    ["a new file", [null, "a", null, "a"]],
    ["a deletion", ["a", null, "a", null]],
    ["the base's edit", ["a", "a", "b", "b"]],
    ["the base's new file", [null, null, "a", "a"]],
    ["an edit that the base made too", ["a", "b", "b", "b"]],
    ["a new mode on the base's edit", ["a", executable("a"), "b", executable("b")]],
    ["a binary that only one side changed", ["\0a", "\0b", "\0a", "\0b"]],
    ["edits to different lines", merging()],
    ["the same with CRLF", merging("\r\n")],
    ["the same in bytes that are not UTF-8", merging("\xe9\xff\n")],
    ["the same in a script", merging().map(executable)],
    ["the same with no last newline", merging().map((text) => `${text}constructor`)],
    ["a hunk that the base pushed down", ["abcd", "abcXd", "12abcd", "12abcXd"].map((text) => lines(text))],
  ])("holds for %s", (_, versions) => {
    expect(holds(versions)).toBe(true);
  });

  it.each([
    ["one more space", ["a", "b", "a", "b "]],
    ["other line ends", ["a\n", "b\n", "a\n", "b\r\n"]],
    ["a byte of a binary", ["\0a", "\0b", "\0a", "\0c"]],
    ["a new mode", ["a", "b", "a", executable("b")]],
    ["a file turned into a link", ["a", "b", "a", ["120000", "b"]]],
    ["a file slipped in", [null, null, null, "a"]],
    ["a new file left out", [null, "a", null, null]],
    ["the base's new file left out", [null, null, "a", null]],
    ["the base's edit undone", ["a", "a", "b", "a"]],
    ["a hunk moved elsewhere", ["abcd", "aXbcd", "abcd", "abcXd"].map((text) => lines(text))],
    ["a hunk moved during a merge", ["abcde", "aXbcde", "abcdE", "abXcdE"].map((text) => lines(text))],
    ["a merge with other line ends", merging().with(3, lines("AbcdE", "\r\n"))],
    ["a merge with another invalid byte", merging("\xe9\n").with(3, lines("AbcdE", "\xe8\n"))],
    ["a merge with a new mode", merging().with(3, executable(lines("AbcdE")))],
    ["a conflict resolved in favour of the change", ["abc", "aXc", "aYc", "aXc"].map((text) => lines(text))],
    ["a conflict resolved by dropping both", ["abc", "aXc", "aYc", "ac"].map((text) => lines(text))],
    ["two edits within one line", ["a b c d\n", "A b c d\n", "a b c D\n", "A b c D\n"]],
    ["a file that both sides added", [null, "a", "b", "a"]],
    ["an edit to a file that the base deleted", ["a", "b", null, null]],
    ["a deletion of a file that the base edited", ["a", null, "b", null]],
    ["a binary that both sides changed", merging("\0\n")],
    ["a link that both sides changed", merging().map((text) => ["120000", text])],
    ["a submodule that both sides moved", merging().map((text) => ["160000", text])],
  ])("does not hold for %s", (_, versions) => {
    expect(holds(versions)).toBe(false);
  });

  it.each([0, 1, 2])("does not hold if version %i cannot be read", (index) => {
    expect(holds(merging(), (oid) => (oid === blobId(merging()[index]) ? null : readBlob(oid)))).toBe(false);
  });
});

describe("the work of comparing", () => {
  it("names the changed paths in order, and reads no file once one has changed", () => {
    const versions = merging().map((f, index) => ({ z: `${index === 3}`, f, a: `${index === 3}` }));
    expect(changedPaths(versions, () => expect.unreachable())).toEqual(["a", "z"]);
    expect(changedPaths(["a", "b", "c", "d"].map((text) => ({ z: text, a: text })))).toEqual(["a", "z"]);
  });

  it("stops at 50 merged files", () => {
    const many = (f) => Object.fromEntries(Array.from({ length: 51 }, (_, index) => [`f${index}`, f]));
    expect(changedPaths(merging().map(many))).toEqual(["f50"]);
  });

  it("merges a file of any length in sections, and still sees a conflict or an edit there", () => {
    const filler = Array.from({ length: 30_000 }, (_, index) => `${index}\n}\n`).join("");
    const long = (first, last) => `${first}\n${filler}${last}\n`;
    expect(holds([long("a", "z"), long("A", "z"), long("a", "Z"), long("A", "Z")])).toBe(true);
    expect(holds([long("a", "z"), long("A", "z"), long("a", "Z"), long("A", "Y")])).toBe(false);
    expect(holds([long("a", "z"), long("A", "z"), long("B", "Z"), long("A", "Z")])).toBe(false);
  });

  it("stops at 20,000 lines that cannot be cut into sections", () => {
    expect(holds(merging().map((text) => text + "same\n".repeat(20_000)))).toBe(false);
  });
});

describe("a file that one side renamed and the other edited", () => {
  const [base, ours, theirs, both] = merging();

  it.each([
    ["the base renamed", [{ a: base }, { a: ours }, { b: base }, { b: ours }]],
    ["the base renamed and edited", [{ a: base }, { a: ours }, { b: theirs }, { b: both }]],
    ["the change renamed", [{ a: base }, { b: ours }, { a: theirs }, { b: both }]],
    ["its name tells from a copy", [{ a: base }, { a: ours }, { "x/a": base, b: base }, { "x/a": ours, b: base }]],
  ])("holds if %s it", (_, versions) => {
    expect(changedPaths(versions)).toEqual([]);
  });

  it.each([
    ["was dropped", [{ b: base }, { b: base }]],
    ["grew", [{ b: base }, { b: both }]],
    ["stayed under the old name", [{ b: base }, { a: ours, b: base }]],
    [
      "went to a file that fits less well",
      [
        { b: base, c: theirs },
        { b: base, c: both },
      ],
    ],
    [
      "went to one of two copies",
      [
        { b: base, c: base },
        { b: ours, c: base },
      ],
    ],
    ["went to an unrelated file", [{ b: lines("abXYZ") }, { b: lines("AbXYZ") }]],
  ])("does not hold if the edit %s", (_, after) => {
    expect(changedPaths([{ a: base }, { a: ours }, ...after])).not.toEqual([]);
  });
});
