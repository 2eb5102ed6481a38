import type { Config } from "../../config/schema.ts";
import type { Parsed } from "../../text/input-error.ts";
import type { InstallMode } from "../install-mode.ts";
import type { Installed } from "../installed.ts";
import type { Branch } from "../protection.ts";
import type { Environment, MaybeUnreadable, Scope } from "../settings.ts";

export type Permissions = Readonly<Record<string, string>>;

export type Installation =
  | { readonly permissions: Permissions; readonly events: readonly string[]; readonly suspended: boolean }
  | "no-key"
  | "refused"
  | "absent";

/** What doctor read from GitHub. Files come from the default branch, since Swarmgate uses no other branch's. */
export interface SetupFacts {
  readonly defaultBranch: string;
  readonly branch: Branch;
  readonly mode: InstallMode;
  readonly config: Parsed<Config>;
  /** The model profiles that the recipes use. */
  readonly profiles: readonly string[];
  readonly installed: Installed;
  readonly hasActionCopy: boolean;
  readonly disabledWorkflows: MaybeUnreadable<readonly string[]>;
  readonly labels: MaybeUnreadable<readonly string[]>;
  readonly environment: MaybeUnreadable<Environment>;
  /** The secrets' names. `agents` is the environment of the job in which agents run. */
  readonly secrets: Readonly<Record<Scope | "agents", MaybeUnreadable<readonly string[]>>>;
  readonly appIdVariable: MaybeUnreadable<string | null>;
  readonly appId: number | undefined;
  readonly installation: Installation;
  readonly actions: MaybeUnreadable<{ readonly enabled: boolean; readonly allowed_actions?: string }>;
  readonly mayOpenPulls: MaybeUnreadable<boolean>;
  /** The workflows and App settings that this version of Swarmgate expects in this install mode. */
  readonly expected: {
    readonly installed: Installed;
    readonly app: { readonly default_permissions: Permissions; readonly default_events: readonly string[] };
  };
}
