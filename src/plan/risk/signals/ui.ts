import type { DiffLine } from "../../../change/change.ts";
import { isUi } from "../../../change/file-kind.ts";
import { evidenceFrom, mostTellingLine } from "../evidence.ts";
import { anyOf, type Indicator, matchIndicators } from "../indicators.ts";
import { changesCode, type ScannedFile } from "../scanned-file.ts";
import type { SignalRule } from "../signal-rule.ts";

const STYLES = /\.(?:css|s[ac]ss|less|styl)$/i;

/** UI code in files whose names do not show that they are UI. */
const INDICATORS: readonly Indicator[] = [
  {
    reason: "changes what users see",
    line: /\bclassName=["{]|\bdocument\.createElement\(|\.classList\.(?:add|remove|toggle)\(|^@Composable\b|\bsome View\b|\bWidget build\(/,
  },
];

export const ui: SignalRule = {
  name: "UI",
  points: 3,
  routing: { concept: "ui" },
  find: (files) => {
    const uiFiles = files.filter((file) => file.names.some(isUi) && changesCode(file));
    const reason = uiFiles.every(({ path }) => STYLES.test(path)) ? "changes styles" : "changes what users see";
    return evidenceFrom(reason, uiFiles, changedMarkup) ?? matchIndicators(files, INDICATORS);
  },
  textPatterns: {
    reason: "is described as interface work",
    states: /^\w+\((?:ui|ux|a11y)\)!?:/i,
    suggests: anyOf(
      "ui|ux|css|buttons?|modal|dialog|dark mode|sidebar|navbar|tooltip|dropdown|responsive|a11y|screen reader|(?:login|settings|landing) page",
    ),
  },
};

function changedMarkup(file: ScannedFile): DiffLine | undefined {
  return file.lines.find(({ side, text }) => side === "added" && /^<\w/.test(text))?.source ?? mostTellingLine(file);
}
