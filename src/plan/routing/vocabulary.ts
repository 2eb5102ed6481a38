/** Words that any change might use, beyond English stop words. They count only as part of a persona's phrase. */
export const FILLER = `
  add allow also application bad better break broken bug build case cd change check chore code command condition create
  dark doesn don error fail failure feat feature file fix handle help implement improve issue its just know line logic
  main memory mode need new no not please problem project public remove return second service set so something stuff
  support system thing tool try type unit update use user when why will without work wrong large real between least browser
  address agent anything app based best comment everything expert look machine minor page practice question quick run
  senior small someone specialist stop task`
  .trim()
  .split(/\s+/);

/** Each concept, and other ways to say it. */
export const SYNONYMS: Readonly<Record<string, readonly string[]>> = {
  performance: ["scalability", "latency", "throughput", "perf", "slow", "faster", "speed up", "optimize", "optimise"],
  security: ["harden", "exploit", "vulnerability", "vuln", "cve"],
  accessibility: ["a11y", "wcag", "screen reader", "aria"],
  growth: ["funnel", "conversion", "growth loop", "growth hacking"],
  "code-quality": ["refactor", "cleanup", "clean up", "maintainability"],
  product: ["onboarding", "activation", "retention"],
  authentication: ["auth", "login", "sso", "oidc", "saml", "2fa", "mfa", "webauthn", "passkey"],
  authorization: ["authorisation", "authz", "permission", "access control", "rbac"],
  csp: ["content security policy"],
  oauth: ["oauth2"],
  encryption: ["crypto", "cryptography"],
  database: ["db"],
  postgres: ["postgresql"],
  "ci-cd": ["ci", "cicd", "github actions", "continuous integration"],
  deploy: ["deployment"],
  infrastructure: ["infra"],
  kubernetes: ["k8s"],
  docker: ["dockerfile"],
  dependencies: ["deps"],
  documentation: ["docs", "doc", "readme"],
  css: ["scss", "stylesheet"],
  frontend: ["front end"],
  e2e: ["end to end"],
  ml: ["machine learning", "ai-ml"],
  // These contain "test", but are not work for a tester.
  experiment: ["a/b test", "ab test", "split test"],
  usability: ["usability test"],
  "competitive-analysis": ["competitor"],
};

/** Each concept, and the tools that imply it in a title. Unlike a synonym, a tool still counts as itself too. */
export const IMPLIED: Readonly<Record<string, readonly string[]>> = {
  frontend: ["vue", "angular", "svelte", "next.js", "nextjs", "nuxt"],
  ml: ["pytorch", "tensorflow", "keras", "scikit-learn", "neural network"],
};

/**
 * Words that are not stemmed, because an unrelated word has the same stem, as with "production" and "product". Each row
 * lists the forms of one word.
 */
export const UNSTEMMED: readonly (readonly [string, ...string[]])[] = [
  ["accessibility"],
  ["activation"],
  ["authorization", "authorize", "authorized"],
  ["container", "containers"],
  ["conversion", "conversions"],
  ["coordination"],
  ["dependencies", "dependency"],
  ["engine", "engines"],
  ["evaluation"],
  ["integrity"],
  ["ios"],
  ["maintainability"],
  ["marketing"],
  ["migration", "migrations"],
  ["observability"],
  ["packaging"],
  ["performance"],
  ["permission", "permissions"],
  ["production"],
  ["productivity"],
  ["requirements"],
  ["responsive"],
];

/** The keywords of each task type. The type with the most hits wins, and the earlier one wins a tie. */
export const TASK_TYPES = {
  "web-development": ["react", "frontend", "css", "html"],
  "api-development": ["api", "endpoint", "rest", "graphql"],
  "mobile-development": ["mobile", "ios", "android", "flutter"],
  "ai-ml": ["ml", "ai", "model", "training"],
  "quality-testing": ["test", "qa", "benchmark"],
  "content-marketing": ["campaign", "social", "content"],
  "spatial-computing": ["visionos", "xr", "webxr", "spatial"],
  "security-audit": ["security", "owasp", "stride"],
  devops: ["deploy", "ci-cd", "infrastructure"],
  "design-ux": ["design", "ui", "ux"],
} as const;

/** The earliest of these in the title sets the objective. */
export const OBJECTIVES = {
  build: ["add", "build", "create", "feat", "fix", "implement", "write"],
  review: ["review", "audit", "assess", "verify"],
  optimize: ["performance", "code-quality", "simplify", "reduce"],
  diagnose: ["why", "investigate", "diagnose", "debug", "broken", "crash", "root cause"],
  launch: ["launch", "release", "ship", "deploy", "publish", "roll out"],
} as const;

/** Each division, and the words that show that a change involves it. */
export const DOMAINS = {
  engineering: [
    ...["api", "endpoint", "backend", "frontend", "server", "cli", "mobile", "react", "architecture", "code-quality"],
    ...["database", "migration", "schema", "sql", "postgres", "performance", "dependencies", "compile"],
    ...["security", "authentication", "authorization", "session", "password", "oauth", "xss", "csrf", "injection"],
    ...["ci-cd", "deploy", "infrastructure", "docker", "kubernetes", "terraform", "release"],
  ],
  design: ["ui", "ux", "css", "accessibility", "dark mode", "theme", "button", "modal", "redesign", "design system"],
  marketing: ["marketing", "campaign", "growth", "seo", "social media", "newsletter"],
  testing: ["test", "qa", "e2e", "coverage", "flaky", "benchmark", "tdd"],
  product: ["product", "roadmap", "requirements", "user story", "research", "feasibility"],
  support: ["triage", "helpdesk", "faq", "customer support"],
  spatial: ["visionos", "xr", "webxr", "spatial"],
} as const;

/** Words that name a specialism by themselves, even where a persona has them only as part of a phrase. */
export const SPECIALISM_WORDS = ["ios", "android", "mobile", "ml", "gdpr", "seo"];

export const FEATURE_WORDS = ["feat", "feature", "enhancement", "add", "implement", "introduce", "create", "build"];
export const EXPLORATION_WORDS = ["explore", "spike", "prototype", "investigate", "research", "proof of concept"];

/** For each kind of work, the words in a persona's front matter that rank it above one with the same scores. */
export const PREFERRED_STRENGTHS = {
  delivery: ["reliability", "correctness", "robustness", "production"],
  exploration: ["learning", "research", "prototype", "spike"],
} as const;

/** Parts of a persona's id that say nothing about its subject. */
export const JOB_TITLES = [
  "agent",
  "assistant",
  "dev",
  "developer",
  "engineer",
  "expert",
  "helper",
  "pro",
  "specialist",
];
