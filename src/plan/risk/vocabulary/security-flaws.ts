import { anyOf, type Indicator } from "../indicators.ts";

// Kinds of vulnerability, and the calls that commonly cause them.

export const ATTACKS = anyOf(
  "cve.\\d{4}|ghsa|vulnerab\\w+|exploit(?:able|ed|s)?|attack(?:s|ers?)?|malicious\\w*|spoof\\w*|smuggling|hijack\\w*",
  "xss|[cx]srf (?:bypass|protection)|ssrf|xxe|rce|idor|redos|re dos|denial.of.service|cross.site|clickjacking|brute.forc\\w+",
  "(?:sql|nosql|command|shell|code|header|html|log|crlf|template|script) injection|prototype (?:pollution|poisoning)",
  "(?:path|(?:fix|prevent|block|allow)\\w* (?:a )?directory) traversal|open redirects?|privilege escalation|session fixation|account takeover|zip (?:slip|bomb)",
  "auth\\w* bypass|catastrophic backtracking|(?:buffer|heap) over(?:flow|read|run)|use.after.free|double.free",
  "remote code execution|information disclosure|out.of.bounds (?:read|write)|response splitting|decompression bomb|billion laughs",
);

const JS = /\.(?:[cm]?[jt]sx?|vue|svelte)$/;
/** Build scripts and developer tools routinely run commands and build paths, from input that they trust. */
export const TOOLING =
  /(?:^|\/)(?:scripts?|tools?|tooling|bin|build|ci|dev|bench(?:marks?)?|hack)\/|(?:^|\/)(?:gulpfile\.js|build\.rs)$|^\.github\//i;

const SQL = /\b(?:SELECT|INSERT|UPDATE|DELETE|WHERE|ORDER(?= BY)|(?:select|delete)(?= .{0,100}\bfrom ))\b/;
const SQL_VALUE = /(?:[=<>]|LIKE|like|IN \(|VALUES ?\(|BY) ?['"]?%?/;
const SPLICE = /(?:[$#]?\{|\\\(|["`] ?[+.] ?\$?\w|(?<=')\$[a-z]|%s.*["'] % )/;
const FORMATTED_SQL = /Sprintf\(["`](?:SELECT|INSERT|UPDATE|DELETE) .*= ?'?%[sv]/;

/** A workflow reads a secret that the diff does not show it reading before. Every workflow has `GITHUB_TOKEN`. */
export const NEW_SECRET = {
  kinds: ["config"],
  side: "added",
  isNew: true,
  line: /\bsecrets(?:\.(?!GITHUB_TOKEN)\w+|: inherit)/,
} as const;

export const FLAW_INDICATORS: readonly Indicator[] = [
  {
    reason: "adds what looks like a secret key",
    kinds: ["source", "config"],
    side: "added",
    lineTypes: ["code", "comment", "import"],
    line: /-----BEGIN [A-Z ]{0,12}PRIVATE KEY-----|\bAKIA[A-Z\d]{16}\b|\b(?:ghp|gho|ghu|ghs|ghr)_\w{36}|\bsk_live_\w{16}|\bxox[bp]-\d{8}/,
  },
  {
    reason: "changes how certificates are verified",
    kinds: ["source", "config"],
    words: anyOf(
      "insecure skip verify|reject unauthorized|verify (?:false|none|peer|ssl)|ssl verify\\w*|cert none|check hostname",
      "accept invalid certs|hostname verifier|trust manager|certificate (?:custom )?validation callback|allows arbitrary loads",
    ),
  },
  {
    reason: "gives a workflow secrets or write access on untrusted code",
    kinds: ["config"],
    path: /^\.github\/workflows\//,
    side: "added",
    netIncrease: true,
    line: /\bpull_request_target\b|\bwrite-all\b|toJSON\(secrets\)/i,
  },
  {
    ...NEW_SECRET,
    reason: "gives a workflow that deploys or publishes another secret",
    path: /^\.github\/workflows\/[\w-]{0,40}(?:deploy|release|publish|prod|(?<![a-z])cd\b)/i,
  },
  {
    reason: "builds SQL from strings",
    notPath: /migrat/i,
    // Only a value inserted where a bound parameter belongs. Building table names or lists of placeholders is common
    // and safe.
    line: new RegExp(`${SQL.source}.*${SQL_VALUE.source}${SPLICE.source}|${FORMATTED_SQL.source}`),
    notLine: /\bsql`|placeholder/i,
  },
  {
    reason: "changes raw SQL calls",
    notPath: /migrat/i,
    line: /\b(?:(?:where|orderBy|having)Raw|(?:query|execute)RawUnsafe|(?:From|Execute)SqlRaw|RawSQL|find_by_sql)\(|\bwhere\("[^"]*#\{/,
  },
  {
    reason: "runs shell commands",
    notPath: TOOLING,
    line: /\bshell ?[=:] ?[tT]rue|\bos\.(?:system|popen)\(|(?<![.\w>:]|def |function |fn )(?:exec|execSync|shell_exec|passthru|popen|proc_open|system)\([^)]|child_process\.exec|getRuntime\(\)\.exec|\bProcess\.Start\(|(?:Command|Command::new|ProcessBuilder)\("(?:\/bin\/)?(?:ba)?sh"/,
  },
  {
    reason: "evaluates or deserialises data as code",
    notPath: TOOLING,
    line: /(?<![.\w$]|def |fn |function )(?:eval|unserialize)\(|\bnew Function\(|\bvm\.runIn|\b(?:pickle|marshal)\.loads?\(|\bMarshal\.load|\byaml\.(?:unsafe_)?load\(.*Loader|\byaml\.unsafe_load|ObjectInputStream|BinaryFormatter|NSKeyedUnarchiver|LIBXML_NOENT|DtdProcessing|resolve_entities|disallow-doctype/,
  },
  { reason: "evaluates or deserialises data as code", path: /\.py$/, line: /\byaml\.load\(/ },
  {
    reason: "changes what reaches a page unescaped",
    line: /dangerouslySetInnerHTML|\.(?:inner|outer)HTML ?\+?=(?!=| ?(?:''|""))|insertAdjacentHTML|document\.write\(|\bv-html\b|\{@html |bypassSecurityTrust|\bmark_safe\(|\| ?(?:safe|raw)\b ?(?:\}\}|\|)|autoescape (?:off|false)|\.html_safe\b|<%= ?raw\b|\{!! |template\.HTML\(|Html\.Raw\(|th:utext/,
    notLine: /^\{!! (?:csrf|method)_field\(/,
    minShare: 0.05,
  },
  {
    reason: "changes guards against prototype pollution",
    path: JS,
    line: /__proto__|["']constructor["']|Object\.create\(null\)/,
    minShare: 0.03,
  },
  {
    reason: "changes guards against path traversal",
    notPath: TOOLING,
    line: /(?:includes|[cC]ontains|include\?|[sS]tarts?_?[wW]ith\??|HasPrefix|indexOf|strpos|strstr)\(.{0,40}["']\.\.[/\\]{0,2}["']|["']\.\.["'] (?:not )?in |\b(?:safe_join|secure_filename|filepath\.IsLocal|getCanonicalPath|is_relative_to)\(/,
  },
  {
    reason: "changes raw memory access",
    path: /\.(?:c|cc|cpp|cxx|h|hpp|mm?)$/,
    line: /\b(?:strcpy|strcat|v?sprintf|gets|alloca)\(/,
  },
  {
    reason: "changes raw memory access",
    line: /\bunsafe (?:\{|fn |impl )|\bunsafe\.Pointer|\b(?:transmute|from_raw_parts|unsafeBitCast|memcpy|memmove|strncpy|realloc)\b/,
    minShare: 0.05,
  },
  {
    reason: "adds a comment about an attack",
    side: "added",
    netIncrease: true,
    lineTypes: ["comment"],
    words: ATTACKS,
  },
];

export const REGEX_START = /(?:[=(,~] ?\/|%r\{|\br["']|(?:[cC]ompile|Regex(?:::new)?|preg_\w+)\()(?![ *])/;
export const REPEAT = /(?:\\[swdSW]|\]|\.)[*+]/;
const INPUT = anyOf("parsers?|requests?|headers?|multipart|cookies?|query|url|uri|content type|mime|media type|https?");

/** Code that parses untrusted input. Most flaws there are fixed with a limit, escaping or a stricter pattern. */
export const INPUT_INDICATORS: readonly Indicator[] = [
  {
    reason: "changes how input is escaped or sanitised",
    notPath: TOOLING,
    words: anyOf(
      "saniti[sz]\\w+|(?:dom|html) ?purif\\w+|bleach|bluemonday|escape (?:html|xml|sql|shell|js|string|identifier|reg ?ex\\w*)",
      "(?:html|conditional|shell) escape|htmlspecialchars|escapeshell\\w+|strip tags|shlex quote|quote ident\\w*",
    ),
    minShare: 0.05,
    netChange: true,
  },
  {
    reason: "changes how control characters are filtered",
    line: /\[[^\]]{0,40}(?:\\x00-\\x[01]|\\u0000-|:cntrl:|:print:)/,
  },
  {
    reason: "changes which hosts, proxies or redirects are trusted",
    words: anyOf(
      "x forwarded \\w+|x real ip|trust(?:ed)? prox(?:y|ies)|(?:allowed|trusted) (?:hosts?|origins?|redirects?)",
      "safe (?:url|redirect)|is (?:private|internal|loopback|link local) (?:ip|address|host|unicast)|no proxy",
    ),
    minShare: 0.03,
  },
  {
    reason: "changes limits on untrusted input",
    notPath: /\.(?:[jt]sx|vue|svelte)$/,
    words: anyOf(
      "rate limit(?:er|ing)?|(?:body|payload|upload|parts?|params?|header|bytesize|depth|nesting|complexity) (?:size )?limit",
      "max (?:body|payload|upload|header|request|content|nesting) (?:size|length|bytes|depth)|max bytes reader",
    ),
    minShare: 0.05,
    netChange: true,
  },
  {
    reason: "changes a pattern that parses outside input",
    pathWords: INPUT,
    notPath: /\.[jt]sx$/,
    line: new RegExp(`${REGEX_START.source}.{0,200}${REPEAT.source}`),
    minShare: 0.1,
  },
  {
    reason: "rewrites a pattern that could backtrack on hostile input",
    notPath: TOOLING,
    side: "removed",
    line: new RegExp(`${REGEX_START.source}[^/]{0,40}${REPEAT.source}[^/]{1,20}${REPEAT.source}`),
    minShare: 0.1,
  },
];
