import { expect, it } from "vitest";
import { fileKind } from "../../src/change/file-kind.ts";

const PATHS = {
  source: [
    "src/latest.ts",
    "src/Contest.java",
    "src/docs/page.ts",
    "src/history.ts",
    "src/vendor/list.rb",
    "src/i18n/load.ts",
    "bin/run",
  ],
  test: [
    "a.test.tsx",
    "pkg/a_test.go",
    "shop/test_a.py",
    "spec/a_spec.rb",
    "src/ATest.java",
    "Shop.Tests/A.cs",
    "ShopTests/A.swift",
    "pkg/testutils/a.go",
    "src/test-jdk17/java/A.java",
  ],
  docs: ["README.md", "LICENSE", "docs/conf.py", "examples/a.js", "release-notes/VERSION-2.x"],
  lockfile: ["yarn.lock", "web/pnpm-lock.yaml", "go.sum"],
  generated: ["dist/a.js", "a.min.js", "api/a.pb.go", "a_pb2.py"],
  vendored: ["vendor/x/a.go", "third_party/a.c"],
  translation: ["locale/de/django.po", "config/locales/de.yml", "lang/pt_BR/auth.php"],
  config: [
    "package.json",
    "requirements/dev.txt",
    "CMakeLists.txt",
    "Dockerfile",
    ".gitignore",
    "vitest.config.ts",
    "config/brakeman.ignore",
  ],
  asset: ["docs/a.PNG", "fonts/a.woff2"],
  data: ["cities.csv"],
};

it.each(Object.entries(PATHS).flatMap(([kind, paths]) => paths.map((path) => [path, kind])))(
  "%s is %s",
  (path, kind) => {
    expect(fileKind(path)).toBe(kind);
  },
);
