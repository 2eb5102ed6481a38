export interface VersionField {
  readonly path: RegExp;
  /** The line, with its indentation, up to and including the version, which is its first group. */
  readonly line: RegExp;
  /**
   * For files that also list the versions of dependencies: the lines that open a section, and those that open a
   * dependency's.
   */
  readonly sections?: { readonly opens: RegExp; readonly ofDependency: RegExp };
}

const VERSION = /["'(]?v?(\d{1,9}(?:\.\d[\w.+-]{0,60}|, ?\d[^)]{0,60}))/.source;
const field = (start: RegExp): RegExp => new RegExp(start.source + VERSION, start.flags);

/** Where a project states its own version. */
export const VERSION_FIELDS: readonly VersionField[] = [
  { path: /(?:^|\/)(?:package|composer|lerna|deno|jsr|manifest)\.json$/, line: field(/^(?:\t| {0,4})"version": ?/) },
  {
    path: /(?:^|\/)(?:Cargo|pyproject)\.toml$/,
    line: field(/^version ?= ?/),
    sections: { opens: /^\[/, ofDependency: /dependencies/ },
  },
  {
    path: /(?:^|\/)pom\.xml$/,
    line: field(/^(?:\t| {0,4})<version>/),
    sections: { opens: /<\/?(?:parent|dependency|plugin)>/, ofDependency: /<(?:parent|dependency|plugin)>/ },
  },
  { path: /\.(?:\w{2}proj|props)$/, line: field(/^\s{0,4}<(?:Version|VersionPrefix)>/) },
  { path: /(?:^|\/)(?:Chart|pubspec)\.yaml$|\.cabal$/, line: field(/^version: {0,20}/) },
  { path: /\.(?:gradle(?:\.kts)?|sbt)$|gradle\.properties$/, line: field(/^(?:version|\s{0,12}versionName) ?:?=? ?/) },
  {
    path: /(?:^|\/)(?:setup\.(?:py|cfg)|mix\.exs)$|\.(?:gem|pod)spec$/,
    line: field(/^\s{0,8}(?:\w{1,9}\.|@)?version {0,20}[=:]? ?/),
  },
  { path: /(?:^|\/)CMakeLists\.txt$/, line: field(/^(?:project ?\(\w{1,60}|\s{0,8}) ?VERSION "?/) },
  { path: /(?:^|\/)configure\.ac$/, line: field(/^AC_INIT\([^,]{1,60}, ?\[?/) },
  { path: /(?:^|\/)meson\.build$/, line: field(/^(?:project\(.{1,100}|\s{0,8})\bversion ?: ?/) },
  { path: /\.h$/, line: field(/^# {0,4}define (?:[A-Z\d]{1,20}_){0,2}VERSION(?:_STRING)?\s{1,40}/) },
  { path: /(?:^|\/)\.release-please-manifest\.json$/, line: field(/^\s{0,4}"[^"]{1,200}": ?/) },
  { path: /\.cs$/, line: field(/^\[assembly: AssemblyVersion\(/) },
  { path: /\.pbxproj$/, line: field(/MARKETING_VERSION = /) },
  { path: /(?:^|\/)version(?:\.txt)?$/i, line: field(/^/) },
  {
    path: /\.(?:py|rb|go|rs|php|java|kt|cs|swift|[cm]?[jt]s)$/,
    line: field(
      /^\s{0,8}(?:(?:export|pub|public|static|final|const|var|let|String) ){0,4}(?:\w{1,40} = )?(?:__version__|version_info|VERSION|Version|RELEASE)(?:: &?\w{1,9})? ?= ?/,
    ),
  },
  { path: /(?:^|\/)_?version\.\w{1,4}$/i, line: field(/^[\w\s#]{0,60}version(?: ?= ?| )/i) },
  // A version kept as separate numbers.
  {
    path: /\.(?:h|py|rb|go|php|java)$/,
    line: /^[\w\s#]{0,60}?(?:VERSION_(?:MAJOR|MINOR|PATCH|MICRO)|(?:MAJOR|MINOR|PATCH|MICRO)_VERSION|\b(?:MAJOR|MINOR|PATCH|TINY))[ \t=]{1,40}(\d{1,9})\b/,
  },
];
