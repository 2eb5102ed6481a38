import { moduleFinder } from "../../../change/module.ts";
import { evidenceFrom } from "../evidence.ts";
import { changesCode, isKind } from "../scanned-file.ts";
import type { SignalRule } from "../signal-rule.ts";

const MANY_MODULES = 5;
const MANY_FILES = 20;

export const spread: SignalRule = {
  name: "Spread",
  points: 8,
  comment: { describesWholeChange: true },
  find: (files) => {
    const code = files.filter((file) => isKind(file, "source") && changesCode(file));
    const paths = code.map(({ path }) => path);
    const modules = new Set(paths.map(moduleFinder(paths))).size;
    if (modules < MANY_MODULES && code.length < MANY_FILES) return undefined;
    return evidenceFrom(
      `is one of ${code.length} source files changed${modules > 1 ? ` in ${modules} modules` : ""}`,
      code,
      () => undefined,
    );
  },
};
