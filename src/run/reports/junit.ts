import { SaxesParser } from "saxes";
import { joinId } from "./collector.ts";
import { Messages, ReportError } from "./limits.ts";
import type { TestResult } from "./test-result.ts";

/** The parser holds all that lies between two tags in memory. */
const MAX_BETWEEN_TAGS = 1_000_000;
const MAX_ATTRIBUTES = 200;
const MAX_DEPTH = 50;
const MAX_ODD_CHARACTERS = 100_000;
/** Reporters copy terminal escapes into their XML. An entity that the file declares stays unexpanded. */
const HARMLESS_ERROR = /disallowed character\.|malformed character entity|undefined entity/;
/** What Maven and Gradle call a class whose own setup or teardown failed. */
const CLASS_FAILURE = /^(?:|initializationError|executionError|classMethod)$/;

export interface JUnitOptions {
  readonly findFile: (test: { readonly classname: string; readonly file: string }) => string | undefined;
  /** Suites whose `timestamp`, read as UTC, is before this time are left out. */
  readonly notBefore?: number;
}

interface Element {
  readonly tag: string;
  readonly name: string;
  readonly classname: string;
  readonly file: string;
  readonly isStale: boolean;
  status: TestResult["status"];
}

/** @throws ReportError if the XML is malformed, cut short, or not JUnit's. */
export function* parseJUnit(chunks: Iterable<string>, options: JUnitOptions): Generator<TestResult> {
  const parser = new SaxesParser();
  const open: Element[] = [];
  const ended: TestResult[] = [];
  const messages = new Messages();
  let sinceTag = 0;
  let attributeCount = 0;
  let oddCharacters = 0;
  const isFailure = (tag?: string): boolean => tag === "failure" || tag === "error";
  const addText = (text: string): void => {
    if (isFailure(open.at(-1)?.tag)) messages.add("", text);
  };

  parser.on("error", ({ message }) => {
    if (HARMLESS_ERROR.test(message) && ++oddCharacters < MAX_ODD_CHARACTERS) return;
    throw new ReportError(`its XML is malformed (${message.slice(0, 200)})`);
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("attribute", () => {
    if (++attributeCount > MAX_ATTRIBUTES) throw new ReportError("one of its XML elements has too many attributes");
  });
  parser.on("opentag", (element) => {
    attributeCount = 0;
    const { name: tag, attributes } = element;
    // The parser keeps each open element, and would keep its attributes with it.
    element.attributes = {};
    const parent = open.at(-1);
    if (!parent && !/^testsuites?$/.test(tag)) throw new ReportError("it is not JUnit XML");
    if (open.length > MAX_DEPTH) throw new ReportError("its XML is nested too deeply");
    const text = (key: string): string => attributes[key]?.slice(0, 500) ?? "";
    if (parent?.tag === "testcase" && isFailure(tag)) parent.status = "failed";
    if (parent?.tag === "testcase" && tag === "skipped" && parent.status === "passed") parent.status = "skipped";
    if (isFailure(tag) && attributes.message) messages.add("", `${text("message")}\n`);
    // Some timestamps have only whole seconds.
    const time = Date.parse(text("timestamp").replace(/Z?$/, "Z")) + (text("timestamp").includes(".") ? 0 : 1_000);
    open.push({
      tag,
      name: text("name"),
      classname: text("classname"),
      file: text("file") || (parent?.file ?? ""),
      isStale: parent?.isStale || time < (options.notBefore ?? 0),
      status: /^(?:skipped|disabled|notrun)$/.test(text("status")) ? "skipped" : "passed",
    });
    sinceTag = 0;
  });
  parser.on("closetag", () => {
    const element = open.pop();
    sinceTag = 0;
    if (element?.tag !== "testcase") return;
    const message = messages.take("");
    if (!element.isStale) ended.push({ ...identify(element, open, options), status: element.status, message });
  });

  for (const piece of withoutLogs(chunks, () => open.at(-1)?.tag)) {
    sinceTag += piece.length;
    if (sinceTag > MAX_BETWEEN_TAGS) throw new ReportError("one of its XML elements is larger than 1 MB");
    parser.write(piece);
    yield* ended.splice(0);
  }
  parser.close();
}

function identify(test: Element, parents: readonly Element[], { findFile }: JUnitOptions) {
  const file = findFile(test);
  // The outermost suite is often named for the run: PHPUnit's differs when only some files are selected.
  const suites = parents.filter(({ tag }) => tag === "testsuite").map(({ name }) => name);
  // Node's reporter calls every class "test".
  const group = test.classname === "test" ? joinId(...suites) : test.classname || suites.at(-1);
  const isClass = test.status === "failed" && CLASS_FAILURE.test(test.name);
  // Java prints a parameter that has no toString() with its address, as in "Cart@1b6d3586".
  const title = isClass || test.name === group ? "" : test.name.replace(/(?<=[\w;])@[\da-f]{5,8}\b/g, "");
  const name = /^([\w$]+)(?:\(.*\)|\{.*\})?(?:\[.*\]| with data set .*)?$/.exec(title)?.[1] ?? (title || group || "");
  return { id: joinId(test.file && file, group, title), name, file };
}

/** Drops what is inside <system-out> and <system-err>, where a talkative suite puts many megabytes. */
function* withoutLogs(chunks: Iterable<string>, openTag: () => string | undefined): Generator<string> {
  let rest = "";
  for (const chunk of chunks) {
    rest += chunk;
    while (rest !== "") {
      const tag = openTag();
      if (tag === "system-out" || tag === "system-err") {
        const closing = `</${tag}>`;
        const end = rest.indexOf(closing);
        rest = rest.slice(end < 0 ? -closing.length : end + closing.length);
        if (end < 0) break;
        yield closing;
      } else {
        // A piece ends with each tag, so that the parser can say whether a log has begun.
        const end = rest.indexOf(">") + 1 || rest.length;
        yield rest.slice(0, end);
        rest = rest.slice(end);
      }
    }
  }
}
