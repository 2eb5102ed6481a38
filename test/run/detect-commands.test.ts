import { expect, it } from "vitest";
import { detectCommands } from "../../src/config/detect-commands.ts";

const manifest = (test: string, rest = {}) => JSON.stringify({ scripts: { test }, ...rest });

it.each([
  [{ "package.json": manifest("vitest"), "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "pnpm run test"],
  [
    { "package.json": manifest("tap", { devDependencies: { tap: "1" } }) },
    "npm install --no-package-lock",
    "npm run test",
  ],
  [{ "package.json": `\uFEFF${manifest("node --test")}` }, undefined, "npm run test"],
  [{ "package.json": manifest("echo no test specified"), Makefile: "test:\n" }, undefined, "make test"],
  [{ "package.json": "{" }, undefined, undefined],
  [{ "pyproject.toml": "", "uv.lock": "" }, "uv sync --frozen", "uv run pytest"],
  [
    { "go.mod": "", "package.json": "{}", "package-lock.json": { bytes: 9e6 } },
    "go mod download && npm ci",
    "go test ./...",
  ],
])("reads %j", (files, setup, test) => {
  const found = detectCommands(new Map(Object.entries(files)));
  expect([found.setup, found.verify.test]).toEqual([setup, test]);
});
