import type { SignalRule } from "../signal-rule.ts";
import { ciInfra } from "./ci-infra.ts";
import { dependencies } from "./dependencies.ts";
import { migration } from "./migration.ts";
import { missingTests } from "./missing-tests.ts";
import { performance } from "./performance.ts";
import { publicApi } from "./public-api.ts";
import { release } from "./release.ts";
import { schema } from "./schema.ts";
import { security } from "./security.ts";
import { size } from "./size.ts";
import { spread } from "./spread.ts";
import { types } from "./types.ts";
import { ui } from "./ui.ts";
import { weakenedTests } from "./weakened-tests.ts";

/** Every signal. To add one, write its module in this folder and list it here. A plan breaks ties in this order. */
const SIGNALS = [
  security,
  migration,
  release,
  schema,
  publicApi,
  dependencies,
  ciInfra,
  performance,
  types,
  ui,
  size,
  spread,
  missingTests,
  weakenedTests,
];

export type SignalId = (typeof SIGNALS)[number]["id"];

/** The ids that a plan reports, and that a recipe may name in `when`. */
export const SIGNAL_IDS: readonly SignalId[] = SIGNALS.map(({ id }) => id);

export const SIGNAL_RULES = Object.fromEntries(SIGNALS.map((rule) => [rule.id, rule])) as Readonly<
  Record<SignalId, SignalRule<SignalId>>
>;
