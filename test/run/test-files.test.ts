import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { testFilesCommand } from "../../src/run/steps/commands.ts";

const name = fc.string({ unit: fc.constantFrom(..."a-./ \t\n'\"\\$`*?~#;&|<>(){}[]!=é"), minLength: 1 });

test.each(["{files}", '"{files}"', "'{files}'"])(
  "any name in %s reaches the command whole, and as no option",
  (hole) => {
    const run = { state: {}, config: { run: { verify: { test_files: `printf '%s\\0' ${hole}` } } } };
    fc.assert(
      fc.property(fc.array(name, { minLength: 1, maxLength: 20 }), (files) => {
        const printed = execFileSync("sh", ["-c", testFilesCommand(run, files)], { encoding: "utf8" });
        expect(printed.split("\0").slice(0, -1)).toEqual(files.map((file) => (file[0] === "-" ? `./${file}` : file)));
      }),
      { seed: 1, numRuns: 50 },
    );
  },
);
