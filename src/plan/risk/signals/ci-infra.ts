import { type Indicator, matchIndicators } from "../indicators.ts";
import type { SignalRule } from "../signal-rule.ts";
import { NEW_SECRET } from "../vocabulary/security-flaws.ts";

const PATHS: readonly Indicator[] = [
  {
    reason: "changes how the project is deployed",
    isNotable: true,
    path: /^\.github\/workflows\/[\w-]{0,40}deploy/i,
    line: /\w/,
    // Update bots change these every week.
    notLine: /^(?:- )?uses: /,
  },
  { ...NEW_SECRET, reason: "gives a workflow another secret", isNotable: true, path: /^\.github\/workflows\// },
  {
    reason: "changes how releases are published",
    path: /^\.github\/workflows\/[\w-]{0,40}(?:release|publish)|(?:^|\/)\.(?:goreleaser|releaserc)/i,
  },
  {
    reason: "changes deployed infrastructure",
    path: /\.(?:tf|tfvars|bicep)$|(?:^|\/)(?:(?:k8s|kubernetes|helm|terraform|ansible|infra)\/|(?:serverless\.ya?ml|fly\.toml|nginx\.conf|Procfile|Chart\.yaml)$)|^deploy\//i,
  },
  {
    reason: "changes the CI pipeline",
    path: /^\.(?:github\/(?:workflows|actions)|circleci|buildkite|ci)\/|(?:^|\/)(?:Jenkinsfile|\.(?:gitlab-ci|travis|drone)\.yml|(?:azure|bitbucket)-pipelines\.yml)$/,
  },
  {
    reason: "changes how containers are built or run",
    path: /(?:^|\/)(?:(?:Docker|Container)file(?:\.\w{1,20})?|(?:docker-)?compose(?:\.\w{1,20})?\.ya?ml)$/i,
  },
];

const INDICATORS = PATHS.map((indicator): Indicator => ({ kinds: ["config", "source"], ...indicator }));

export const ciInfra: SignalRule = {
  name: "CI and infrastructure",
  points: 6,
  routing: { concept: "ci-cd" },
  find: (files) => matchIndicators(files, INDICATORS),
};
