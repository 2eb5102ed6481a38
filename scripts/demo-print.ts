import { styleText } from "node:util";
import { rendered } from "../test/support/rendered.ts";

const WIDTH = 96;
const style = (format, text: string) =>
  process.stdout.isTTY && !process.env.NO_COLOR ? styleText(format, text) : text;
let steps = 0;

export const step = (title: string) => console.log(`\n${style("bold", `${++steps}. ${title}`)}\n`);
export const line = (text: string, format = "reset") => console.log(`   ${style(format, text)}`);

/** Markdown from GitHub as plain lines, with its tables aligned. Only the named `<details>` show their content. */
export function quote(markdown: string, open: string[] = []): void {
  const text = markdown
    .replace(/<details><summary>(.*?)<\/summary>(.*?)<\/details>/gs, (_, title, inside) =>
      open.some((name) => title.startsWith(name)) ? inside : `▸ ${title}`,
    )
    .replace(/\n+▸/g, "\n▸")
    .replace(/<!--.*?-->/g, "");
  const lines = text
    .trim()
    .split(/\n{2,}/)
    .flatMap((block) => [...linesOf(block), ""]);
  for (const one of lines.slice(0, -1)) console.log(`   ${style("dim", "│")} ${one}`.trimEnd());
}

const plain = (markdown: string) => rendered(markdown.replaceAll("<br>", ", ")).text.trim();

function linesOf(block: string): string[] {
  const all = block.split("\n");
  const rows = all.filter((row) => /^\| (?!---)/.test(row)).map((row) => row.split("|").slice(1, -1).map(plain));
  const width = (column: number) => Math.max(...rows.map((cells) => cells[column].length));
  return [
    ...rows.map((cells) => cells.map((cell, column) => cell.padEnd(width(column))).join("  ")),
    ...all
      .filter((row) => !row.startsWith("|"))
      .flatMap((row) => (row === "---" ? "─".repeat(20) : wrapped(`${bullet(row)}${plain(row)}`))),
  ];
}

const bullet = (row: string) => (row.startsWith("- [ ]") ? "☐ " : row.startsWith("- ") ? "• " : "");
const wrapped = (text: string) => text.match(new RegExp(`\\S.{0,${WIDTH}}(?=\\s|$)|\\S+`, "g")) ?? [];
