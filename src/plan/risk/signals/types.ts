import { type Indicator, matchIndicators } from "../indicators.ts";
import type { SignalRule } from "../signal-rule.ts";

const TYPESCRIPT = /\.(?:[cm]?ts|tsx|vue|svelte)$/;

const INDICATORS: readonly Indicator[] = [
  {
    reason: "switches off type checks",
    side: "added",
    netIncrease: true,
    lineTypes: ["code", "comment"],
    line: /@ts-(?:ignore|nocheck|expect-error)|# ?(?:type|pyright): ?ignore|@phpstan-ignore|@SuppressWarnings\("unchecked"\)/,
  },
  {
    reason: "gets round the type checker",
    path: TYPESCRIPT,
    side: "added",
    netIncrease: true,
    line: /\bas any\b|: any\b|\bas unknown as\b/,
  },
  {
    reason: "changes how strictly types are checked",
    kinds: ["config"],
    path: /(?:^|\/)(?:tsconfig[\w.-]{0,30}\.json|mypy\.ini|pyrightconfig\.json)$/,
    line: /strict|noImplicit|noUnchecked|disallow_|ignore_errors/i,
  },
  { reason: "changes type declarations", path: /\.(?:d\.[cm]?ts|pyi|rbs|rbi)$|(?:^|\/)types(?:\/[\w.-]{1,100})?\.ts$/ },
  { reason: "changes exported types", path: TYPESCRIPT, side: "removed", line: /^export (?:type|interface) \w/ },
];

export const types: SignalRule = {
  name: "Types",
  points: 3,
  routing: { concept: "type-safety" },
  find: (files) => matchIndicators(files, INDICATORS),
};
