/**
 * The kinds of specialist that a common sort of work needs. A persona is of a kind if it has one of the kind's task
 * types.
 */
interface TeamPattern {
  readonly name: string;
  /** The pattern applies if the title or a label has any of these. */
  readonly when: readonly string[];
  /** Most needed first. */
  readonly kinds: readonly (readonly string[])[];
}

const FRONTEND = ["frontend", "react"];
const BACKEND = ["backend", "api development"];
const UI = ["ui", "visual design"];
const CONTENT = ["content strategy", "copywriting", "content creator"];
const GROWTH = ["growth", "user acquisition"];

/** The first that applies is used. */
export const TEAM_PATTERNS: readonly TeamPattern[] = [
  {
    name: "XR build",
    when: ["xr", "webxr", "vr", "visionos", "spatial"],
    kinds: [["xr interfaces", "spatial ux"], ["webxr", "visionos", "xr"], ["3d rendering"]],
  },
  {
    name: "full launch",
    when: ["product launch", "public launch", "full launch", "launch the", "launch our", "go to market"],
    kinds: [["deploy"], GROWTH, CONTENT, ["documentation"]],
  },
  {
    name: "marketing campaign",
    when: ["campaign", "marketing", "newsletter", "social media"],
    kinds: [CONTENT, GROWTH, ["social media", "community building"], ["branding"]],
  },
  {
    name: "design sprint",
    when: ["design sprint", "redesign", "mockup", "wireframe", "usability"],
    kinds: [UI, ["user research", "ux researcher", "research"], ["prototyping", "prototyper"]],
  },
  { name: "quick fix", when: ["hotfix", "quick fix", "typo"], kinds: [["full stack", "backend"]] },
  {
    name: "web feature",
    when: ["react", "vue", "frontend", "web app", "website", "page", "dashboard"],
    kinds: [FRONTEND, BACKEND, UI],
  },
  {
    name: "API",
    when: ["api", "endpoint", "graphql", "webhook"],
    kinds: [BACKEND, ["api design"], ["api testing", "api tester"], ["api docs"]],
  },
];
