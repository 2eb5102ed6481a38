interface Framework {
  readonly name: string;
  /** Paths that only this framework uses. */
  readonly path?: RegExp;
  /** An import of it, or a line that only it would have. */
  readonly line?: RegExp;
}

/** An import of a JavaScript package, or of a path within it. */
function npm(name: string): RegExp {
  return new RegExp(`(?:from |require\\(|import )["'](?:${name})["'/]`);
}

function python(name: string): RegExp {
  return new RegExp(`^(?:from|import) (?:${name})\\b`);
}

export const FRAMEWORKS: readonly Framework[] = [
  {
    name: "react",
    path: /\.jsx$/,
    line: new RegExp(`${npm("react|react-dom").source}|\\bclassName=["{]|\\buseState[(<]`),
  },
  { name: "react-native", line: npm("react-native|expo") },
  { name: "nextjs", path: /(?:^|\/)next\.config\./, line: npm("next") },
  { name: "vue", path: /\.vue$/, line: npm("vue") },
  { name: "svelte", path: /\.svelte$/, line: npm("svelte") },
  { name: "angular", path: /\.component\.(?:ts|html)$/, line: npm("@angular") },
  { name: "tailwind", path: /(?:^|\/)tailwind\.config\./, line: /^@(?:tailwind|apply) / },
  { name: "express", line: npm("express") },
  { name: "fastify", line: npm("fastify") },
  { name: "nestjs", line: npm("@nestjs") },
  { name: "prisma", path: /\.prisma$/, line: npm("@prisma") },
  { name: "graphql", path: /\.(?:graphql|gql)$/, line: npm("graphql|@apollo") },
  { name: "grpc", path: /\.proto$/, line: /google\.golang\.org\/grpc|^import grpc\b/ },
  { name: "jest", path: /(?:^|\/)jest\.config\./, line: /\bjest\.(?:fn|mock|spyOn)\(/ },
  { name: "vitest", line: npm("vitest") },
  { name: "playwright", path: /(?:^|\/)playwright\.config\./, line: npm("@playwright|playwright") },
  { name: "cypress", path: /(?:^|\/)cypress\/|\.cy\.[jt]sx?$/ },
  {
    name: "django",
    path: /\/migrations\/\d{4}_\w{1,200}\.py$|\/templatetags\//,
    line: python("django|rest_framework"),
  },
  { name: "flask", line: python("flask") },
  { name: "fastapi", line: python("fastapi") },
  { name: "sqlalchemy", line: python("sqlalchemy|alembic") },
  { name: "pytest", path: /(?:^|\/)conftest\.py$/, line: python("pytest") },
  { name: "pytorch", line: python("torch") },
  { name: "tensorflow", line: python("tensorflow|keras") },
  { name: "pandas", line: python("pandas") },
  {
    name: "rails",
    path: /(?:^|\/)(?:app\/(?:controllers|models|views)|db\/migrate)\/[\w/.]{1,200}\.e?rb$/,
    line: /\b(?:ActiveRecord|ActionController)::|\bRails\.(?:application|env)\b/,
  },
  { name: "rspec", line: /^RSpec\./ },
  { name: "laravel", path: /\.blade\.php$|(?:^|\/)app\/Http\//, line: /^use Illuminate\\/ },
  { name: "symfony", line: /^use Symfony\\Bundle\\/ },
  { name: "spring", line: /^import org\.springframework\./ },
  { name: "android", path: /AndroidManifest\.xml$/, line: /^import androidx?\./ },
  { name: "aspnet", path: /\.(?:cshtml|razor)$/, line: /^using Microsoft\.AspNetCore\b/ },
  { name: "swiftui", line: /^import SwiftUI\b/ },
  { name: "flutter", line: /^import ["']package:flutter\// },
  { name: "gin", line: /github\.com\/gin-gonic\/gin|\*gin\.Context\b/ },
  { name: "tokio", line: /\btokio::/ },
  { name: "axum", line: /\baxum::/ },
  { name: "phoenix", path: /\.heex$/, line: /^use Phoenix\./ },
  { name: "docker", path: /(?:^|\/)(?:Dockerfile|(?:docker-)?compose\.ya?ml)/ },
  { name: "kubernetes", path: /(?:^|\/)(?:k8s|helm)\//, line: /^kind: (?:Deployment|StatefulSet|DaemonSet|Ingress)$/ },
  { name: "terraform", path: /\.tf$/ },
  { name: "github-actions", path: /^\.github\/(?:workflows|actions)\// },
];
