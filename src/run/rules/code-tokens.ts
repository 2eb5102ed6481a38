// Cuts source code into tokens, without comments or layout. Where layout may matter, it is kept as a token.

export type Language = "js" | "python" | "go" | "rust" | "java" | "kotlin" | "csharp" | "c" | "ruby" | "shell" | "css";

export interface Token {
  /** `text` is never a name that can be renamed: a literal or JSX text. `break` ends a statement. */
  readonly kind: "name" | "keyword" | "text" | "symbol" | "break" | "directive" | "module";
  readonly text: string;
}

const EXTENSIONS: Readonly<Record<Language, string>> = {
  js: "js jsx mjs cjs ts tsx mts cts",
  python: "py pyi",
  go: "go",
  rust: "rs",
  java: "java",
  kotlin: "kt kts",
  csharp: "cs",
  c: "c h cc cpp cxx hpp hh",
  ruby: "rb rake",
  shell: "sh bash",
  css: "css",
};

export function extension(path: string): string {
  return /\.(\w+)$/.exec(path.slice(-20))?.[1] ?? "";
}

export function languageOfCode(path: string): Language | undefined {
  return (Object.keys(EXTENSIONS) as Language[]).find((name) => EXTENSIONS[name].split(" ").includes(extension(path)));
}

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "));
/** Words that stand for a value, so a `/` after them divides. */
const VALUES = words("true false True False null nil None undefined this self Self super end");
/** Of all the languages together: a word that is a keyword anywhere is never taken for a name. */
const KEYWORDS = words(
  `${[...VALUES].join(" ")} and as assert async await break case catch class const continue def default defer del delete do elif else elsif enum except export extends finally fn for from fun func function go goto if impl implements import in instanceof interface is lambda let loop mod mut new not of or package pub raise return select static struct switch throw trait try typeof unless until use val var void when while with yield`,
);
/** In JavaScript a line break after one of these ends the statement. */
const ENDS_AT_BREAK = words("return throw break continue yield async");
export const OPENERS = words("( [ { ${ #{ INDENT");
export const CLOSERS = words(") ] } DEDENT");

const WORD = /[\p{L}_$][\p{L}\p{M}\p{N}_$]*/uy;
const NUMBER = /\d(?:[eEpP][+-]|\w|\.(?![.A-Za-z_])|'(?=\w))*/y;
const OPERATOR =
  /\.\.[.=<]?|[=!]==?|=>|->|::|:=|\?\.|\?:|!!|\+\+|--|&\^=?|(?:\*\*|\/\/|<<|>>>?|&&|\|\||\?\?|[-+*/%&|^<>])=?|[\s\S]/y;
const SPACE = /[ \t\f]+/y;
const REST_OF_LINE = /[^\n]*/y;
const JS_REGEX = /\/(?:[^\\/[\n]|\\.|\[(?:[^\\\]\n]|\\.)*\])+\/\w*/y;
const JSX_NAME = /[\p{L}_$][\p{L}\p{N}_$:.-]*/uy;
/** Comments that a compiler, interpreter or bundler obeys. */
const DIRECTIVE =
  /^(?:#!|\/\/(?:go:|export |line |extern | ?\+build)|\/\/\/ *<(?:reference|amd)|\/\/[#@] source|\/\/= |#.*(?:coding ?[:=]|frozen[_-]string[_-]literal:|shareable_constant_value:|cython:|distutils:)|#(?:SBATCH|PBS)|# \/\/\/)|^[/*\s]{2,40}(?:@ts-|@flow|@vite-ignore|@ngInject|webpack[A-Z])|@jsx|[#@]__[A-Z_]{1,30}__/;
const PAIRS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}", "<": ">" };
const MAX_NESTING = 100;
/** Tokens take far more memory than text. This many are about 15,000 lines of code. */
export const MAX_TOKENS = 150_000;

class Unreadable extends Error {}

/** Undefined if the language is unknown, or the text is binary, too long, or cannot be read with certainty. */
export function tokenize(path: string, text: string): Token[] | undefined {
  const language = languageOfCode(path);
  // Some compilers end a comment at a lone carriage return or a Unicode line separator. Java also decodes `\u000a`.
  if (!language || /[\0\ufffd\u0085\u2028\u2029]|\r(?!\n)/.test(text)) return undefined;
  if (language === "java" && /\\u+00(?:0[ad]|2[27af]|5c)/i.test(text)) return undefined;
  // C joins lines before it looks for the end of a comment.
  if (language === "c" && /\*\\\s*\n\//.test(text)) return undefined;
  const source = language === "shell" ? text : text.replaceAll("\r\n", "\n").replace(/^\ufeff/, "");
  try {
    const scanner = new Scanner(source, language, language === "js" && !/^[cm]?ts$/.test(extension(path)));
    scanner.scanCode();
    return scanner.tokens;
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

class Scanner {
  readonly tokens: Token[] = [];
  readonly #source: string;
  readonly #language: Language;
  readonly #hasJsx: boolean;
  /** In Go, the comment above `import "C"` is C code. */
  readonly #keepsComments: boolean;
  /** The open brackets, each with the token before it. */
  readonly #open: { bracket: string; after: Token | undefined }[] = [];
  readonly #indents = [""];
  #heredocs: string[] = [];
  #at = 0;
  #nesting = 0;
  /** Whether the last token ends a value, after which `/` and `<` are operators. */
  #afterValue = false;
  #closedCondition = false;

  constructor(source: string, language: Language, hasJsx: boolean) {
    this.#source = source;
    this.#language = language;
    this.#hasJsx = hasJsx;
    this.#keepsComments = language === "go" && /^[ \t]*(?:import )?"C"/m.test(source);
  }

  /** Scans to the end of the text, or to the `closer` of an interpolation. `verbatim` keeps all spacing. */
  scanCode(closer?: string, verbatim = false): void {
    this.#enter();
    const depth = this.#open.length;
    let inPreprocessorLine = false;
    for (;;) {
      const start = this.#at;
      const lineStart = this.#skipLayout(verbatim || inPreprocessorLine);
      const next = this.#source[this.#at];
      if (next === undefined) break;
      if (next === "\n") {
        // Only a verbatim stretch stops here.
        this.#push("break", "\n", 1);
        inPreprocessorLine = false;
        continue;
      }
      const isSpaced = this.#at > start;
      if (next === "#" && this.#is("c", "csharp")) {
        if (!inPreprocessorLine && this.tokens.at(-1)?.kind !== "break" && this.tokens.length > 0)
          this.#push("break", "\n");
        inPreprocessorLine = true;
      }
      if (verbatim) this.#push("symbol", this.#source.slice(start, this.#at));
      else if (inPreprocessorLine) this.#push("symbol", isSpaced && next !== "#" ? " " : "");
      else if (lineStart !== undefined || start === 0) this.#lineBreak(lineStart ?? 0);
      else if (isSpaced) this.#space();
      if (next === closer && this.#open.length === depth) {
        this.#push("symbol", closer, 1);
        this.#nesting--;
        return;
      }
      if (!this.#literal(isSpaced, lineStart !== undefined)) this.#wordOrSymbol(lineStart !== undefined);
    }
    if (closer !== undefined || this.#open.length > 0 || this.#heredocs.length > 0) throw new Unreadable();
    if (this.#is("python")) this.#indent("");
  }

  /** Skips spaces and comments. If that passes a line break, returns where the last line starts. */
  #skipLayout(stopAtBreak: boolean): number | undefined {
    let lineStart: number | undefined;
    for (;;) {
      const from = this.#at;
      if (this.#source[from] === "\n") {
        if (stopAtBreak) return undefined;
        this.#at++;
        this.#heredocBodies();
        lineStart = this.#at;
      } else if (this.#is("python", "c", "ruby") && this.#source.startsWith("\\\n", from)) {
        // C joins the two lines even in the middle of a word.
        if (this.#is("c") && /\S\\\n\S/.test(this.#source.slice(from - 1, from + 3))) throw new Unreadable();
        this.#at += 2;
      } else if (!this.#take(SPACE)) {
        if (!this.#comment(stopAtBreak)) return lineStart;
        const comment = this.#source.slice(from, this.#at);
        const isDirective = DIRECTIVE.test(comment) && (from === 0 || !comment.startsWith("#!"));
        if (isDirective || this.#keepsComments) this.#push("directive", comment.trimEnd());
        if (comment.includes("\n") && !stopAtBreak) lineStart = this.#at;
      }
    }
  }

  #comment(isVerbatim: boolean): boolean {
    const [source, at] = [this.#source, this.#at];
    if (at === 0 && /^#![ /]/.test(source.slice(0, 3))) return Boolean(this.#take(REST_OF_LINE));
    if (this.#is("ruby") && this.#take(/(?<![^\n])=begin\b/y))
      return Boolean(this.#through("\n=end") + this.#take(REST_OF_LINE));
    if (this.#is("python", "ruby", "shell")) {
      const isInWord =
        this.#is("shell") && at > 0 && (!/[ \t\n;]/.test(source[at - 1] ?? "") || source[at - 2] === "\\");
      return source[at] === "#" && !isVerbatim && !isInWord && Boolean(this.#take(REST_OF_LINE));
    }
    if (source.startsWith("//", at) && !this.#is("css")) {
      if (this.#take(REST_OF_LINE).trimEnd().endsWith("\\") && this.#is("c")) throw new Unreadable();
      return true;
    }
    if (!this.#take(/\/\*/y)) return false;
    const delimiter = this.#is("rust", "kotlin") ? /\/\*|\*\//g : /\*\//g;
    for (let depth = 1; depth > 0; ) depth += this.#find(delimiter) === "/*" ? 1 : -1;
    // In CSS a comment is no space: `.a/**/.b` means `.a.b`.
    const neighbours = (source[at - 1] ?? "") + (source[this.#at] ?? "");
    if (this.#is("css") && /^[^\s{};]{2}$/.test(neighbours)) throw new Unreadable();
    return true;
  }

  /** Keeps a line break where it may end a statement. */
  #lineBreak(lineStart: number): void {
    if (this.#is("python")) {
      if (this.#open.length === 0) this.#indent(/^[ \t\f]*/.exec(this.#source.slice(lineStart, this.#at))?.[0] ?? "");
      return;
    }
    const last = this.tokens.at(-1);
    if (!last || this.#is("rust", "java", "csharp", "c")) return;
    const ahead = this.#source.slice(this.#at, this.#at + 8);
    const follows = (symbols: string): boolean => last.kind === "symbol" && symbols.split(" ").includes(last.text);
    let isKept = true;
    if (this.#is("css")) {
      this.#space();
      return;
    }
    if (this.#is("js")) {
      const mayEnd = this.#afterValue || follows("> >> >>>") || ["void", "const"].includes(last.text);
      const mayStart = /^(?:[\p{L}\d_$"'#@~{]|!(?!=)|\+\+|--)/u.test(ahead) && !/^(?:else|catch|finally)\b/.test(ahead);
      const opensBody = ahead[0] === "{" && last.text === ")";
      isKept =
        last.kind === "directive" ||
        (last.kind === "keyword" && ENDS_AT_BREAK.has(last.text) && ahead[0] !== "}") ||
        (mayEnd && mayStart && !opensBody);
    } else if (this.#is("go")) {
      const mayEnd = this.#afterValue || this.#closedCondition || last.kind === "keyword";
      isKept = mayEnd && !/^[)}]/.test(ahead);
    } else if (this.#is("kotlin")) isKept = !follows("( [ { , = && || ->") && !/^(?:[)\]}]|\.\w|\?[.:])/.test(ahead);
    else if (this.#is("ruby")) isKept = !follows("( [ { ,") && !/^(?:[)\]}]|&?\.\w)/.test(ahead);
    if (isKept) this.#push("break", "\n");
  }

  /** Keeps a space where it may matter: `f -1` and `f - 1` differ in Ruby, and `a :hover` and `a:hover` in CSS. */
  #space(): void {
    const pair = (this.tokens.at(-1)?.text ?? "").slice(-1) + (this.#source[this.#at] ?? "");
    const isPadding = this.#is("css") ? /^[{};,:(]|[{};,)]$/ : /^[([{,]|[)\]},]$/;
    if (this.#is("shell") || (this.#is("ruby", "css") && !isPadding.test(pair))) this.#push("symbol", " ");
  }

  /** Ends a line of Python. A line that is only a plain string, such as a docstring, does nothing and is dropped. */
  #indent(indent: string): void {
    const { tokens } = this;
    const startsLine = (token: Token | undefined): boolean =>
      !token || token.kind === "break" || token.kind === "directive";
    if (tokens.at(-1)?.kind === "text" && /^[ru]?["']/i.test(tokens.at(-1)?.text ?? "") && startsLine(tokens.at(-2)))
      tokens.pop();
    if (!startsLine(tokens.at(-1))) this.#push("break", "\n");
    const current = this.#indents.at(-1) ?? "";
    if (indent !== current && indent.startsWith(current)) {
      this.#indents.push(indent);
      this.#push("break", "INDENT");
    }
    while (this.#indents.at(-1) !== indent) {
      if (this.#indents.pop() === undefined) throw new Unreadable();
      this.#push("break", "DEDENT");
    }
  }

  #wordOrSymbol(startsLine: boolean): void {
    const last = this.tokens.at(-1);
    this.#closedCondition = false;
    const word = this.#take(this.#is("ruby") ? /[\p{L}_][\p{L}\p{N}_]*(?:[?!](?!=))?/uy : WORD);
    if (word) {
      const isKeyword = KEYWORDS.has(word) && last?.text !== "." && last?.text !== "?.";
      this.#push(this.#is("shell", "css") ? "text" : isKeyword ? "keyword" : "name", word);
      this.#afterValue = !isKeyword || VALUES.has(word) || !this.#expectsValue(word);
      return;
    }
    const symbol = (this.#is("go") && this.#take(/<-/y)) || this.#take(this.#is("shell", "css") ? /[\s\S]/y : OPERATOR);
    let endsValue = ["++", "--", "!"].includes(symbol) && this.#afterValue && !startsLine;
    if (this.#is("shell")) {
      // Brackets need not pair up here, as in `case x in a) ...`. They are only counted to find the end of `$(...)`.
      if (symbol === "(") this.#open.push({ bracket: symbol, after: last });
      else if (symbol === ")") this.#open.pop();
    } else if (OPENERS.has(symbol)) this.#open.push({ bracket: symbol, after: last });
    else if (CLOSERS.has(symbol)) {
      const { bracket, after } = this.#open.pop() ?? {};
      if (PAIRS[bracket ?? ""] !== symbol) throw new Unreadable();
      if (last?.kind === "symbol" && last.text === "," && this.#isTrailingCommaIdle(symbol, after)) this.tokens.pop();
      this.#closedCondition = symbol === ")" && after?.kind === "keyword" && /^(?:if|for|while|with)$/.test(after.text);
      endsValue = !this.#closedCondition;
    }
    this.#push("symbol", symbol);
    this.#afterValue = endsValue;
  }

  /** Other languages' keywords, such as `mod`, are ordinary variables in JavaScript and Ruby. */
  #expectsValue(keyword: string): boolean {
    const shared = /^(?:return|case|do|else|in|yield|if|while|for|break)$/;
    const own = this.#is("ruby")
      ? /^(?:and|or|not|when|unless|until|elsif|raise)$/
      : /^(?:await|delete|instanceof|new|of|throw|typeof|void|default|const|let|var|function|class|extends|export|import)$/;
    return shared.test(keyword) || own.test(keyword);
  }

  /** The comma makes a tuple of `(a,)` in Python and Rust, and of `x[a,]` in Python. In `[,]` it makes a hole. */
  #isTrailingCommaIdle(closer: string, beforeOpener: Token | undefined): boolean {
    if (this.#is("css", "c") || [",", "[", "("].includes(this.tokens.at(-2)?.text ?? "")) return false;
    if (!this.#is("python", "rust") || closer === "}") return true;
    const isCall = beforeOpener?.kind === "name" && !["match", "print"].includes(beforeOpener.text);
    if (closer === ")") return isCall || beforeOpener?.text === "import";
    return this.#is("rust") || !(beforeOpener?.kind === "name" || /^(?:[)\]]|self)$/.test(beforeOpener?.text ?? ""));
  }

  /** Scans a number, string, regular expression or JSX element, if one starts here. */
  #literal(isSpaced: boolean, startsLine: boolean): boolean {
    const start = this.#at;
    const number = this.#is("shell", "css") ? "" : this.#take(NUMBER);
    if (number.includes("'") && !this.#is("c")) throw new Unreadable();
    const opaque = number || this.#opaqueLiteral();
    if (opaque) this.#push("text", this.#source.slice(start, this.#at));
    const isFound = Boolean(opaque) || this.#quotedLiteral() || this.#literalInValuePosition(isSpaced, startsLine);
    if (isFound) this.#afterValue = true;
    return isFound;
  }

  /** Literals with no code inside, and whatever else holds a quote that opens no string. */
  #opaqueLiteral(): string {
    const fenced = (opener: RegExp, closer: (opened: string) => string): string => {
      const opened = this.#take(opener);
      return opened && opened + this.#through(closer(opened));
    };
    switch (this.#language) {
      case "go":
        return fenced(/`/y, () => "`");
      case "rust":
        return (
          fenced(/[bc]?r#{0,255}"/y, (opened) => `"${opened.replace(/[^#]/g, "")}`) || this.#take(/'\w+(?![\w'])/y)
        );
      case "c":
        return fenced(
          /(?:u8|[uUL])?R"[^\s()\\]{0,16}\(/y,
          (opened) => `)${opened.slice(opened.indexOf('"') + 1, -1)}"`,
        );
      case "csharp":
        return (
          fenced(/\${0,9}"{3,}/y, (opened) => opened.replaceAll("$", "")) ||
          this.#take(/@"(?:[^"]|"")*"|#(?:(?:end)?region|error|warning)[^\n]*/y)
        );
      case "kotlin":
        return fenced(/`/y, () => "`");
      case "css":
        return this.#take(/\\[\s\S]|url\((?!\s*["'])(?:[^\\()]|\\.)*\)/iy);
      case "shell":
        return (
          this.#heredoc(/<<<|<<-?[ \t]*\\?(?:[\w.-]+|'[^'\n]+'|"[^"\n]+")/y) ||
          fenced(/'/y, () => "'") ||
          this.#take(/\\[\s\S]/y)
        );
      case "ruby":
        return (
          this.#heredoc(/<<(?:[-~]\w+|[A-Z_]\w*|[-~]?(?:'[^'\n]+'|"[^"\n]+"))/y) ||
          this.#take(
            /(?<![^\n])__END__\n[\s\S]*|\$(?:\w+|\S)|(?<![\w:)\]"']):(?:\w+|[/%`])|(?<![\w)\]])\?\\?[^\s\w(:@[]/y,
          )
        );
      default:
        return "";
    }
  }

  #quotedLiteral(): boolean {
    const prefix = { python: /[rbuft]{0,2}(?=["'])/iy, csharp: /(?:\$@?|@\$)(?=")/y, shell: /\$(?=['{])/y }[
      this.#language as string
    ];
    const before = prefix ? this.#take(prefix) : "";
    const quote =
      (this.#is("python", "java", "kotlin") && this.#take(/"""|'''/y)) ||
      this.#take(this.#is("js", "ruby", "shell") ? /["'`]/y : /["']/y) ||
      (before === "$" ? this.#take(/\{/y) : "");
    if (!quote) return false;
    let hole: RegExp | undefined;
    if (this.#is("python", "csharp")) hole = /[ft$]/i.test(before) ? /\{\{?/y : undefined;
    else if (this.#is("js")) hole = quote === "`" ? /\$\{/y : undefined;
    else if (quote !== "'") hole = { kotlin: /\$\{/y, ruby: /#\{/y, shell: /\$[({]/y }[this.#language as string];
    const spansLines = quote.length === 3 || quote === "`" || before.includes("@") || this.#is("rust", "ruby", "shell");
    const escapes = !before.includes("@") && !(quote === '"""' && this.#is("kotlin"));
    this.#string(before + quote, quote === "{" ? "}" : quote, { hole, spansLines, escapes });
    return true;
  }

  #literalInValuePosition(isSpaced: boolean, startsLine: boolean): boolean {
    const next = this.#source[this.#at];
    if (this.#is("ruby") && (next === "/" || next === "%")) {
      const previous = this.tokens.at(isSpaced && !startsLine ? -2 : -1);
      const looksLikeArgument =
        isSpaced && previous?.kind === "name" && /[^\s=]/.test(this.#source[this.#at + 1] ?? "");
      if (previous?.text === "def" || (this.#afterValue && !startsLine && !looksLikeArgument)) return false;
      const opener = this.#take(/\/|%[qQwWiIrsx]?[^\w\s]/y);
      const bracket = opener.slice(-1);
      const hole = /^%[qwis]/.test(opener) ? undefined : /#\{/y;
      if (opener) this.#string(opener, PAIRS[bracket] ?? bracket, { hole, nested: PAIRS[bracket] && bracket });
      return opener !== "";
    }
    if (!this.#is("js")) return false;
    // After a block a slash starts a regular expression, and after an object it divides.
    if (next === "/" && this.tokens.at(-1)?.text === "}") throw new Unreadable();
    if (this.#afterValue) return false;
    if (next === "/") {
      this.#push("text", this.#require(JS_REGEX));
      return true;
    }
    const ahead = next === "<" && this.#hasJsx ? this.#source.slice(this.#at, this.#at + 80) : "";
    if (!/^<[\p{L}_$>]/u.test(ahead) || /^<\w+(?:,| extends |>\()/.test(ahead)) return false;
    this.#element();
    return true;
  }

  /** Scans the rest of a string. The code in each `hole`, such as `${...}`, gets tokens of its own. */
  #string(
    opener: string,
    closer: string,
    options: { hole: RegExp | undefined; spansLines?: boolean; escapes?: boolean; nested?: string | undefined },
  ): void {
    const { hole, spansLines = true, escapes = true, nested } = options;
    const source = this.#source;
    const start = this.#at - opener.length;
    let [from, depth] = [start, 0];
    while (depth > 0 || !source.startsWith(closer, this.#at)) {
      const [at, character] = [this.#at, source[this.#at]];
      if (character === undefined || (character === "\n" && !spansLines)) throw new Unreadable();
      // In `${x:-"}"}` the shell lets quotes nest, which is not followed here.
      if (opener === "${" && /["'`]/.test(character) && !this.#take(/"[^"}\n\\]*"|'[^'}\n]*'/y)) throw new Unreadable();
      if (this.#at > at) continue;
      const opened = hole && this.#take(hole);
      if (opened === "{{") continue;
      if (opened) {
        this.#push("text", source.slice(from, at));
        this.#hole(opened);
        from = this.#at;
        continue;
      }
      if (nested) depth += character === nested ? 1 : character === closer ? -1 : 0;
      const isEscape = character === "\\" && escapes && !(hole && this.#is("python") && source[at + 1] === "{");
      this.#at += isEscape ? 2 : 1;
    }
    this.#at += closer.length;
    // Kotlin's `""""` is a quote and then the end.
    if (closer === '"""' && this.#is("kotlin")) this.#take(/"+/y);
    const text = source.slice(from, this.#at);
    const isRequotable = from === start && this.#is("js", "python") && /^'[^"'\\]*'$/.test(text);
    this.#push("text", isRequotable ? `"${text.slice(1, -1)}"` : text);
  }

  #hole(opener: string): void {
    this.#afterValue = false;
    if (this.#is("shell") && opener === "${") {
      this.#enter();
      this.#string(opener, "}", { hole: /\$[({]/y });
      this.#nesting--;
      return;
    }
    this.#push("symbol", opener);
    // Spaces count in a format, as in `f"{x: d}"`.
    this.scanCode(PAIRS[opener.slice(-1)], this.#is("python", "csharp"));
  }

  #element(): void {
    this.#enter();
    this.#push("symbol", "<", 1);
    const tag = this.#take(JSX_NAME);
    this.#push(/^[A-Z]\w*$/.test(tag) ? "name" : "text", tag);
    for (this.#skipLayout(false); !/[/>]/.test(this.#source[this.#at] ?? ""); this.#skipLayout(false)) {
      if (this.#take(/\{/y)) this.#hole("${");
      else this.#push("text", this.#take(JSX_NAME) || this.#require(/=|"[^"]*"|'[^']*'/y));
    }
    const end = this.#require(/\/?>/y);
    this.#push("symbol", end);
    while (end === ">") {
      // JSX drops the spaces around a line break, and joins the lines that are left with one space.
      const lines = this.#take(/[^<{]*/y).split("\n");
      const trimmed = lines.map((line, at) => trimSpaces(line, at > 0, at < lines.length - 1));
      this.#push(
        "text",
        trimmed
          .filter(Boolean)
          .map((line) => JSON.stringify(line).slice(1, -1))
          .join(" "),
      );
      if (this.#take(/\{/y)) {
        const count = this.tokens.length;
        this.#hole("${");
        // `{/* a comment */}` renders nothing.
        if (this.tokens.length === count + 2) this.tokens.length = count;
      } else if (this.#take(/<\//y)) {
        if (this.#take(JSX_NAME) !== tag) throw new Unreadable();
        this.#require(/\s*>/y);
        this.#push("symbol", "</>");
        break;
      } else if (this.#source[this.#at] === "<") this.#element();
      else throw new Unreadable();
    }
    this.#nesting--;
  }

  #heredoc(opener: RegExp): string {
    const opened = this.#take(opener);
    if (opened && opened !== "<<<") this.#heredocs.push(opened);
    return opened;
  }

  /** The body of a here-document starts on the line after its opener, and is kept as it is. */
  #heredocBodies(): void {
    for (const opener of this.#heredocs) {
      const end = opener.replace(/^<<[-~]?\s*\\?|["']/g, "");
      const mayBeIndented = /^<<[-~]/.test(opener);
      const start = this.#at;
      for (let line: string | undefined; line !== end; ) {
        line = this.#require(/[^\n]*\n|[^\n]+/y).replace("\n", "");
        if (mayBeIndented) line = line.replace(this.#is("shell") ? /^\t+/ : /^\s+/, "");
      }
      this.#push("text", this.#source.slice(start, this.#at));
    }
    this.#heredocs = [];
  }

  #is(...languages: Language[]): boolean {
    return languages.includes(this.#language);
  }

  #enter(): void {
    if (++this.#nesting > MAX_NESTING) throw new Unreadable();
  }

  #push(kind: Token["kind"], text: string, advance = 0): void {
    if (this.tokens.length > MAX_TOKENS) throw new Unreadable();
    if (text !== "") this.tokens.push({ kind, text });
    this.#at += advance;
  }

  /** Consumes what a sticky pattern matches here. Empty if it does not match. */
  #take(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const text = pattern.exec(this.#source)?.[0] ?? "";
    this.#at += text.length;
    return text;
  }

  #require(pattern: RegExp): string {
    const text = this.#take(pattern);
    if (!text) throw new Unreadable();
    return text;
  }

  /** Consumes up to and including the next match of a global pattern, and returns the match. */
  #find(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    const [text] = pattern.exec(this.#source) ?? [];
    if (text === undefined) throw new Unreadable();
    this.#at = pattern.lastIndex;
    return text;
  }

  #through(closer: string): string {
    const end = this.#source.indexOf(closer, this.#at);
    if (end < 0) throw new Unreadable();
    this.#at = end + closer.length;
    return closer;
  }
}

function trimSpaces(line: string, atStart: boolean, atEnd: boolean): string {
  let [from, to] = [0, line.length];
  while (atStart && /[ \t]/.test(line[from] ?? "")) from++;
  while (atEnd && to > from && /[ \t]/.test(line[to - 1] ?? "")) to--;
  return line.slice(from, to);
}
