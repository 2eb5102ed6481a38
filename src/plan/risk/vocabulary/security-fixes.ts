import { anyOf, type Indicator } from "../indicators.ts";
import { CLIENT_CODE, CONDITION } from "./security-controls.ts";
import { REGEX_START, REPEAT, TOOLING } from "./security-flaws.ts";

// Lines that are typical of a security fix. Any feature has a few of them, so they count only in a small change.

const NATIVE = /\.(?:c|cc|cpp|cxx|h|hpp|mm?)$/;
/** A line that raises a new error. `return err` only passes one on, and rejects no new input. */
const REFUSAL = /\b(?:raise|throw) \w|\breturn\b.{0,40}(?:\b[eE]rr[A-Z(]|Errorf?\(|errors\.New\(|_ERROR_)/;

const FIXES: readonly Indicator[] = [
  {
    reason: "adds a bounds check in native code",
    path: NATIVE,
    side: "added",
    netIncrease: true,
    line: /^(?:(?:\} else )?if ?\(|\|\| |&& ).* [<>]=? /,
    words: /size|len\b|length|offset|count|bytes|max|index|end\b/,
  },
  {
    reason: "guards against an overflow",
    side: "added",
    netIncrease: true,
    // Scripting languages have no integers that wrap. There the word is nearly always about layout.
    path: /\.(?:c|cc|cpp|cxx|h|hpp|go|rs|java|kt|cs|swift|zig)$/,
    lineTypes: ["code", "comment"],
    line: /\b(?:[oO]ver|[uU]nder)flows?\b(?![:-])|\b(?:checked|saturating)_(?:add|sub|mul)\b|\b(?:SIZE|U?INT\d*)_MAX\b/,
  },
  {
    reason: "limits how large or deep input may be",
    side: "added",
    netIncrease: true,
    line: new RegExp(`${CONDITION.source}|^[^=]*[^=!<>]= ?\\d|Reader\\(|Timeout`),
    words: anyOf(
      "max(?:imum)? (?:\\w+ ){0,2}(?:depth|size|length|bytes|parts|fields|headers|redirects)|too (?:deep|many|large|long|big)|recursion (?:limit|depth)|read header timeout|limit reader",
    ),
  },
  {
    reason: "changes how HTTP messages are framed",
    words: anyOf("content (?:length|range|disposition)|transfer encoding|chunked|crlf|byte ranges?"),
    side: "added",
    netIncrease: true,
    minShare: 0.1,
  },
  {
    reason: "changes how cookies are parsed",
    line: /[pP]arse|[sS]plit|[dD]ecode|unescape|unquote|[sS]earch\(/,
    words: anyOf("cookies?"),
    minShare: 0.1,
  },
  {
    reason: "changes how values are escaped",
    side: "added",
    netIncrease: true,
    line: /(?:(?<![uU]n)[eE]scape(?:_?[a-zA-Z]{2,10})?|format_html|[eE]ncode(?:For)?Html|HtmlEncode|[iI]s_?[cC]ontrol)\(/,
  },
  {
    reason: "changes what is allowed or trusted",
    words: anyOf(
      "(?:allow|deny|block|white|black) ?list\\w*|sandbox\\w*|(?:un)?trusted|is (?:un)?safe|(?:is|ensure|check) allowed|disallowed|allowed (?:\\w+ )?(?:extensions?|schemes?|protocols?|tags|attributes|types|paths?)|redact\\w*|sensitive (?:data|fields?|headers?|keys?)",
    ),
    minShare: 0.03,
  },
  {
    reason: "changes how links and paths are confined",
    side: "added",
    netIncrease: true,
    words: anyOf(
      "sym ?links?|symbolic link|real ?path|common ?path|(?:filepath|path) (?:clean|rel)|normpath|no ?follow",
    ),
  },
  {
    reason: "adds a check on who may act",
    side: "added",
    netIncrease: true,
    line: CONDITION,
    words: anyOf(
      "owner\\w*|creator id|guest|anonymous|can (?:view|read|write|edit|access|delete|manage)|40[13]|(?:is|has|prevent) (?:\\w+ )?(?:access|member)|access denied",
    ),
  },
  {
    reason: "adds a check on whose record it is",
    side: "added",
    netIncrease: true,
    line: /^(?:\} ?)?(?:else ?)?if\b.{0,100}(?:user|author|account|tenant|org|team|project|repo)_?(?:uu)?id(?:\(\))? !==? [\w$.>()-]{1,60}id\b/i,
  },
  {
    reason: "changes where credentials are sent or shown",
    line: /[dD]elete|[rR]emove|[sS]trip|\.pop\(|\.Del\(|\bunset\b|[mM]ask|[fF]ilter/,
    words: anyOf("authorization|cookies?|credentials|passwords?|secrets?|(?:access|auth|session|api) (?:token|key)"),
    netChange: true,
  },
  {
    reason: "changes how unguessable values are made",
    words: anyOf(
      "secure random|random (?:bytes|int)|get random values|crypto rand|urandom|getrandom|token (?:hex|urlsafe)",
    ),
    netChange: true,
  },
  {
    reason: "changes a pattern that could backtrack on hostile input",
    side: "removed",
    isNew: true,
    line: new RegExp(`${REGEX_START.source}.{0,200}${REPEAT.source}[^/"']{0,100}`),
    minShare: 0.1,
  },
  {
    reason: "makes a parser refuse more",
    side: "added",
    netIncrease: true,
    line: REFUSAL,
    scope: anyOf("parse|decode|deseriali[sz]e|unmarshal|unpack|read|validate|upload|extract"),
  },
  {
    reason: "adds a comment about safety",
    side: "added",
    netIncrease: true,
    lineTypes: ["comment"],
    words: anyOf(
      "security|insecure|untrusted|dos|crafted|saniti[sz]\\w+|(?<!dependency )injection|exhaustion|unbounded|quadratic|abuse|tamper\\w*|(?<!case )sensitive",
    ),
  },
];

const NOT_EXPOSED = new RegExp(`${CLIENT_CODE.source}|${TOOLING.source}|(?:^|/)(?:mock|fake)[^/]{0,100}$`, "i");

export const FIX_INDICATORS: readonly Indicator[] = FIXES.map((indicator) => ({ notPath: NOT_EXPOSED, ...indicator }));
