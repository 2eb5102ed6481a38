import type { ExecutorOptions } from "../../executor.ts";
import { modelFor, runnerNameFor } from "../profile-settings.ts";
import type { ModelApiName, Runner } from "../runner.ts";

/** A model provider, for the CLIs that can use several. */
export interface Provider {
  readonly api: ModelApiName;
  /** Written before a model's name, as in `openai/my-model`, it chooses this provider. */
  readonly prefix: string;
  readonly ownModels: RegExp;
  readonly defaultModel: string;
  readonly key: string;
  readonly baseUrl: string;
  readonly headers: string;
}

export const ANTHROPIC: Provider = {
  ...{ api: "anthropic", prefix: "anthropic", ownModels: /^claude/, defaultModel: "claude-sonnet-4-6" },
  ...{ key: "ANTHROPIC_API_KEY", baseUrl: "ANTHROPIC_BASE_URL", headers: "ANTHROPIC_CUSTOM_HEADERS" },
};
export const OPENAI: Provider = {
  ...{ api: "openai", prefix: "openai", ownModels: /^(gpt-|o\d)/, defaultModel: "gpt-5.5" },
  ...{ key: "OPENAI_API_KEY", baseUrl: "OPENAI_BASE_URL", headers: "OPENAI_CUSTOM_HEADERS" },
};
export const GOOGLE: Provider = {
  ...{ api: "gemini", prefix: "google", ownModels: /^gemini/, defaultModel: "gemini-2.5-pro" },
  ...{ key: "GEMINI_API_KEY", baseUrl: "GOOGLE_GEMINI_BASE_URL", headers: "GEMINI_CLI_CUSTOM_HEADERS" },
};

export type Providers = readonly [Provider, ...Provider[]];

/** OpenAI's newer models need its Responses API. Gateways and local servers often have only Chat Completions. */
export const needsResponsesApi = (model: string): boolean => /^(gpt-[5-9]|o\d)/.test(model);

/** The providers that may serve a model: the one that its name shows, or else any. */
function candidates(providers: Providers, model: string | null): Providers {
  const named = providers.find(
    ({ prefix, ownModels }) => model?.startsWith(`${prefix}/`) || ownModels.test(model ?? ""),
  );
  return named ? [named] : providers;
}

/** The first candidate that has a key, and the model's name as that provider knows it. */
export function chooseModel(
  providers: Providers,
  model: string | null,
  env: NodeJS.ProcessEnv,
): { provider: Provider; name: string } {
  const fitting = candidates(providers, model);
  const provider = fitting.find(({ key }) => env[key]?.trim()) ?? fitting[0];
  return { provider, name: model?.replace(new RegExp(`^${provider.prefix}/`), "") ?? provider.defaultModel };
}

/** The parts of a runner that follow from the providers that its CLI can use. */
export function providerAccess(
  runnerName: string,
  providers: Providers,
): Pick<Runner, "credentials" | "secretsFor" | "credentialProblems" | "variables" | "modelApis"> {
  const variables = providers.flatMap(({ key, baseUrl, headers }) => [key, baseUrl, headers]);
  const secretsFor = (model: string | null): string[] => candidates(providers, model).map(({ key }) => key);
  return {
    credentials: { secrets: secretsFor(null), cloudSwitches: [], variables, files: [] },
    secretsFor,
    credentialProblems: ({ config, profiles, env }: ExecutorOptions) =>
      profiles
        .filter((profile) => runnerNameFor(profile, config) === runnerName)
        .map((profile) => modelFor(profile, config))
        .filter((model) => !secretsFor(model).some((key) => env[key]?.trim()))
        .map(
          (model) =>
            `The runner ${runnerName} has no key${model === null ? "" : ` for ${model}`}. Set ${secretsFor(model).join(" or ")}. A run does not use your interactive login.`,
        ),
    variables: () => variables,
    modelApis: () => providers.map(({ api }) => api),
  };
}
