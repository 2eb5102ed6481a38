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
    lineTypes: ["code", "comment"],
    words: anyOf(
      "(?:over|under)flows?|(?:checked|saturating) (?:add|sub|mul)|out of bounds|(?:size|u?int\\d*) max|infinite (?:loop|recursion)",
    ),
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
    reason: "changes checks on where a request comes from or goes to",
    line: CONDITION,
    words: anyOf(
      "(?:same|cross|request|header|get) origin|referr?er|redirect (?:to|ur[il])|(?:next|return) (?:to|url)|netloc|absolute url|scheme|loopback",
    ),
    minShare: 0.05,
  },
  {
    reason: "changes how values are escaped",
    side: "added",
    netIncrease: true,
    words: anyOf("escap(?:e|ed|es|ing)|format html|encode (?:for )?html|html encode|is control"),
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
      "owner\\w*|(?:current|request|ctx|auth) user|creator id|guest|anonymous|can (?:view|read|write|edit|access|delete|manage)|40[13]|(?:is|has|prevent) (?:\\w+ )?(?:access|member)|access denied",
    ),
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
    line: new RegExp(`${REGEX_START.source}.{0,200}${REPEAT.source}`),
    minShare: 0.1,
  },
  {
    reason: "changes a function that guards input or access",
    scope: anyOf(
      "saniti[sz]e\\w*|escape\\w*|authenticate|authori[sz]e\\w*|permissions?|safe|verify|(?:en|de)crypt|log ?in|password|csrf|redirect|sandbox",
    ),
    minShare: 0.5,
  },
  {
    reason: "makes a parser refuse more",
    side: "added",
    netIncrease: true,
    line: REFUSAL,
    scope: anyOf("parse|decode|deseriali[sz]e|unmarshal|unpack|read|validate|upload|extract"),
  },
  {
    reason: "makes a parser refuse more",
    side: "added",
    netIncrease: true,
    line: REFUSAL,
    pathWords: anyOf(
      "parser?|decoder?|deseriali[sz]er|multipart|uploads?|headers?|https?\\d?|websocket|ur[il]|validat\\w+",
    ),
  },
  {
    reason: "adds a comment about safety",
    side: "added",
    netIncrease: true,
    lineTypes: ["comment"],
    words: anyOf(
      "security|insecure|untrusted|dos|bypass\\w*|crafted|saniti[sz]\\w+|injection|traversal|exhaust\\w+|unbounded|quadratic|exponential|abuse|tamper\\w*|sensitive",
    ),
  },
];

const NOT_EXPOSED = new RegExp(`${CLIENT_CODE.source}|${TOOLING.source}|(?:^|/)(?:mock|fake)[^/]{0,100}$`, "i");

export const FIX_INDICATORS: readonly Indicator[] = FIXES.map((indicator) => ({ notPath: NOT_EXPOSED, ...indicator }));
