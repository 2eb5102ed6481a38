import { visible } from "./visible.ts";

/**
 * Text that neither a terminal nor an Actions runner obeys. Line breaks stay; pass a value that must keep to one line
 * through `visible` first.
 */
export function printable(untrusted: string): string {
  return untrusted
    .split(/\r?\n/)
    .map((line) =>
      visible(line)
        // A runner reads `::` only at the start of a line, so `std::vector` can stay as it is.
        .replace(/(?<![\w>]):(?=:)/g, ": ")
        .replaceAll("##[", "## ["),
    )
    .join("\n");
}
