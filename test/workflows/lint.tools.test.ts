import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { TOOLS_PATH } from "../support/act.ts";
import { scratch } from "../support/scratch.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FILES = ["workflows", ".github/workflows"].flatMap((folder) =>
  readdirSync(ROOT + folder).map((file) => `${folder}/${file}`),
);
const INJECTION = "      - run: echo ${{ github.event.comment.body }}\n";

describe.each([
  ["actionlint", [], "potentially untrusted"],
  ["zizmor", ["--offline", "--strict-collection"], "template-injection"],
])("%s", (program, flags, finding) => {
  const lint = (cwd: string, files: string[]) =>
    execa(program, [...flags, ...files], {
      cwd,
      env: { PATH: TOOLS_PATH },
      extendEnv: false,
      reject: false,
      all: true,
    });

  test.each(FILES)("passes %s", async (file) => {
    const { exitCode, all, message } = await lint(ROOT, [file]);
    expect(exitCode, all || message).toBe(0);
  });

  test("fails the gate's workflow once a comment's text reaches a shell", async () => {
    const { root, write } = scratch();
    write({ "planted.yml": readFileSync(`${ROOT}workflows/swarm-gate.yml`, "utf8") + INJECTION });
    expect(await lint(root, ["planted.yml"])).toMatchObject({ failed: true, all: expect.stringContaining(finding) });
  });
});
