import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type Folders, type Hooks, joinId, type Sources, wholeFileFailure } from "../collector.ts";
import { parseJUnit } from "../junit.ts";
import { entries, listFiles, type ReportReader } from "../report-files.ts";
import type { TestResult } from "../test-result.ts";

const BUILD_FILE = /^(?:pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)$/;
const NOT_A_MODULE = /^(?:\..*|node_modules|src|target|build)$/;
const MAX_DEPTH = 8;
const MAX_FOLDERS = 20_000;
const LANGUAGES = { java: "java", kotlin: "kt", groovy: "groovy", scala: "scala" };

interface ResultFolder {
  /** From the root. */
  readonly module: string;
  readonly path: string;
  readonly isGradle: boolean;
}

/** Where Maven and Gradle write their XML, in every module of a build. */
function resultFolders(root: string): ResultFolder[] {
  const found: ResultFolder[] = [];
  // A Gradle module needs no build file of its own, so one in a folder above counts.
  const queue = [{ module: "", depth: 0, isInBuild: false }];
  for (const { module, depth, isInBuild: isBelowBuild } of queue) {
    const children: string[] = [];
    let isInBuild = isBelowBuild;
    for (const entry of entries(join(root, module))) {
      isInBuild ||= BUILD_FILE.test(entry.name);
      if (entry.isDirectory() && queue.length + children.length < MAX_FOLDERS) children.push(entry.name);
    }
    for (const name of children.sort()) {
      const path = join(root, module, name);
      if (depth < MAX_DEPTH && !NOT_A_MODULE.test(name)) {
        queue.push({ module: join(module, name), depth: depth + 1, isInBuild });
      } else if (isInBuild && (name === "target" || name === "build")) {
        const isGradle = name === "build";
        const folders = isGradle
          ? subfolders(path, /^test-results$/).flatMap((results) => subfolders(results, /./))
          : subfolders(path, /^(?:surefire|failsafe)-reports$/);
        found.push(...folders.slice(0, MAX_FOLDERS - found.length).map((one) => ({ module, path: one, isGradle })));
      }
    }
  }
  return found;
}

const subfolders = (folder: string, name: RegExp): string[] =>
  listFiles(folder, name).filter((path) => lstatSync(path).isDirectory());

export function jvmHooks({ root }: Folders): Hooks {
  const gradleResults = resultFolders(root).filter(({ isGradle }) => isGradle);
  return {
    files: { "gradle-results": gradleResults.map(({ path }) => `${path}/binary\0`).join("") },
    // Gradle runs a test task again, instead of calling it UP-TO-DATE, if some of the task's output is gone.
    setup: gradleResults.length > 0 ? ['xargs -0 rm -rf < "$reports/gradle-results"'] : [],
    // One module's failure must not hide the results of the others.
    variables: {
      GRADLE_OPTS: '"$GRADLE_OPTS -Dorg.gradle.caching=false -Dorg.gradle.continue=true"',
      MAVEN_ARGS: '"--fail-at-end $MAVEN_ARGS"',
    },
  };
}

/** The XML files that were written after `startedMs`, a time from the file system's clock. */
export function* jvmReports(
  root: string,
  startedMs: number,
  reader: ReportReader,
  sources: Sources,
): Generator<Iterable<TestResult>> {
  for (const { module, path: folder, isGradle } of resultFolders(root)) {
    for (const path of listFiles(folder, /^TEST-.*\.xml$/)) {
      const { mtimeMs, ctimeMs } = lstatSync(path);
      if (Math.min(mtimeMs, ctimeMs) <= startedMs) continue;
      // With --build-cache, Gradle writes an earlier run's file anew. The time inside it gives that away.
      const results = parseJUnit(reader.chunks(path), {
        notBefore: isGradle ? startedMs : undefined,
        findFile: ({ classname }) => sources.find(classFiles(module, classname)),
      });
      yield inModule(module, results);
    }
  }
}

function* inModule(module: string, results: Iterable<TestResult>): Generator<TestResult> {
  for (const result of results) yield { ...result, id: joinId(module, result.id) };
}

function classFiles(module: string, classname: string): string[] {
  const path = classname.replace(/\$.*/, "").replaceAll(".", "/");
  return Object.entries(LANGUAGES).flatMap(([language, extension]) =>
    [language, "java"].map((folder) => join(module, "src/test", folder, `${path}.${extension}`)),
  );
}

/** Neither tool writes XML if the code does not compile, so those files are taken from the compiler's messages. */
export function compileFailures(output: string, sources: Sources): TestResult[] {
  if (!/COMPILATION ERROR|Compilation (?:failed|error)/.test(output)) return [];
  const errors = /^(?:\[ERROR\] (\/.+?\.java):\[\d+|(\/.+?\.java):\d+: error:|e: (?:file:\/\/)?(\/.+?\.kt):).*/gm;
  const failures = new Map<string, TestResult>();
  for (const [message, maven, javac, kotlin] of output.matchAll(errors)) {
    const file = sources.fromRoot(maven ?? javac ?? kotlin ?? "");
    if (file && !failures.has(file)) failures.set(file, wholeFileFailure(file, message, file));
  }
  return [...failures.values()];
}
