import type { SignalRule } from "./signal-rule.ts";
import { ciInfra } from "./signals/ci-infra.ts";
import { dependencies } from "./signals/dependencies.ts";
import type { SignalId } from "./signals/index.ts";
import { migration } from "./signals/migration.ts";
import { missingTests } from "./signals/missing-tests.ts";
import { performance } from "./signals/performance.ts";
import { publicApi } from "./signals/public-api.ts";
import { release } from "./signals/release.ts";
import { schema } from "./signals/schema.ts";
import { security } from "./signals/security.ts";
import { size } from "./signals/size.ts";
import { spread } from "./signals/spread.ts";
import { types } from "./signals/types.ts";
import { ui } from "./signals/ui.ts";
import { weakenedTests } from "./signals/weakened-tests.ts";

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
