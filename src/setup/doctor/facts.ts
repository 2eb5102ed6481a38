import type { Config } from "../../config/schema.ts";
import type { Checked } from "../../input/input-error.ts";
import type { Form } from "../form.ts";
import type { Installed } from "../installed.ts";
import type { Branch } from "../protection.ts";
import type { Seen } from "../seen.ts";
import type { Environment, Scope } from "../settings.ts";

export type Permissions = Readonly<Record<string, string>>;

export type Installation =
  | { readonly permissions: Permissions; readonly events: readonly string[]; readonly suspended: boolean }
  | "no-key"
  | "refused"
  | "absent";

/** A repository as GitHub has it. Files are the default branch's, since no others count. */
export interface Facts {
  readonly defaultBranch: string;
  readonly branch: Branch;
  readonly form: Form;
  readonly config: Checked<Config>;
  /** The model profiles that the recipes use. */
  readonly profiles: readonly string[];
  readonly installed: Installed;
  readonly hasActionCopy: boolean;
  readonly disabledWorkflows: Seen<readonly string[]>;
  readonly labels: Seen<readonly string[]>;
  readonly environment: Seen<Environment>;
  /** Their names. `agents` is the environment of the agents' job. */
  readonly secrets: Readonly<Record<Scope | "agents", Seen<readonly string[]>>>;
  readonly appIdVariable: Seen<string | null>;
  readonly appId: number | undefined;
  readonly installation: Installation;
  readonly actions: Seen<{ readonly enabled: boolean; readonly allowed_actions?: string }>;
  readonly mayOpenPulls: Seen<boolean>;
  /** What this version asks for in this form. */
  readonly expected: {
    readonly installed: Installed;
    readonly app: { readonly default_permissions: Permissions; readonly default_events: readonly string[] };
  };
}
