import type { ModelApiName } from "../../agents/runners/runner.ts";
import { anthropic } from "./anthropic.ts";
import { gemini } from "./gemini.ts";
import type { ModelApi } from "./model-api.ts";
import { openai } from "./openai.ts";

export const MODEL_APIS: Readonly<Record<ModelApiName, ModelApi>> = { anthropic, openai, gemini };
