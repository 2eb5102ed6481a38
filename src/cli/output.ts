import { printable, printableJson } from "../text/terminal.ts";

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${printableJson(value)}\n`);
}

/** Notes and errors go to standard error, so that standard output holds only the result. */
export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
