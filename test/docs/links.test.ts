import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { rendered } from "../support/rendered.ts";

const root = new URL("../../", import.meta.url);
const pages = readdirSync(new URL("docs", root))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const htmlOf = (file: URL) => rendered(readFileSync(file, "utf8")).html;
const linksIn = (page: string) =>
  [...htmlOf(new URL(page, root)).matchAll(/ (?:href|src)="(?!https?:)([^"]*)"/g)].map(([, link]) => link);
/** The anchors that GitHub makes from a page's headings. */
const anchorsIn = (file: URL) =>
  [...htmlOf(file).matchAll(/<h\d>(.*?)<\/h\d>/g)].map(
    ([, heading]) =>
      `#${heading
        .toLowerCase()
        .replace(/<[^>]*>|&\w+;|[^\w -]/g, "")
        .replaceAll(" ", "-")}`,
  );

test.each(["README.md", ...pages])("every link in %s leads to a file and a heading that exist", (page) => {
  const broken = linksIn(page).filter((link) => {
    const target = new URL(link, new URL(page, root));
    return !existsSync(target) || (target.hash !== "" && !anchorsIn(target).includes(target.hash));
  });
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  expect(linksIn("README.md")).toEqual(expect.arrayContaining(pages));
});
