import {
  asList,
  asObject,
  isObject,
  isSet,
  type Json,
  type ModelApi,
  objectsIn,
  type Refusal,
  type UsageReport,
} from "./model-api.ts";

// The API takes each field's name in camel case or in snake case.
const FUNCTIONS = ["functionDeclarations", "function_declarations"];

export const gemini: ModelApi = {
  keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"],
  baseUrlVariable: "GOOGLE_GEMINI_BASE_URL",
  defaultBaseUrl: "https://generativelanguage.googleapis.com",
  basePath: "",
  customHeaders: { variable: "GEMINI_CLI_CUSTOM_HEADERS", separator: /,(?=\s*[\w-]+:)/ },
  passedHeaders: /^x-goog-api-client$/,
  endpoints: [
    {
      path: /^\/v1(?:beta|alpha)?\/models\/([\w.-]+):(?:generateContent|streamGenerateContent)$/,
      usageFormat: { provider: "google", flavor: "default" },
      refusal,
      readEvent,
    },
  ],
};

function refusal(body: Json): Refusal | undefined {
  const toolKinds = asList(body.tools).flatMap((tool) => (isObject(tool) ? Object.keys(tool) : "unknown"));
  // Cached content can bring tools of its own.
  const isCached = isSet(body.cachedContent) || isSet(body.cached_content);
  if (isCached || toolKinds.some((kind) => !FUNCTIONS.includes(kind))) return "tool";
  const parts = objectsIn([body.contents, body.systemInstruction, body.system_instruction], ["args", "response"]);
  return parts.some((part) => isSet(part.fileData) || isSet(part.file_data)) ? "url" : undefined;
}

function readEvent({ modelVersion, usageMetadata, candidates }: Json, known: UsageReport): UsageReport {
  if (!isObject(usageMetadata)) return known;
  const isFinal = asList(candidates).every((candidate) => asObject(candidate).finishReason);
  return { reply: { modelVersion, usageMetadata }, isFinal };
}
