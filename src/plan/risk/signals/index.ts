import type { SignalId } from "../../../config/signal-ids.ts";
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

/** Every signal. To add one, write its module in this folder, and list it here and in config/signal-ids.ts. */
export const SIGNAL_RULES: Readonly<Record<SignalId, SignalRule>> = {
  security,
  migration,
  release,
  schema,
  "public-api": publicApi,
  dependencies,
  "ci-infra": ciInfra,
  performance,
  types,
  ui,
  size,
  spread,
  "missing-tests": missingTests,
  "weakened-tests": weakenedTests,
};
