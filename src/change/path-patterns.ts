// What paths mean by convention, across languages and frameworks.

export const LOCKFILES: readonly RegExp[] = [
  /\.(?:lock|lockb|lockfile)$|[.-]lock\.(?:json|ya?ml|hcl)$/i,
  /(?:^|\/)(?:go\.(?:work\.)?sum|npm-shrinkwrap\.json|Package\.resolved)$/i,
];

export const VENDORED: readonly RegExp[] = [
  /(?:^|\/)(?:node_modules|bower_components|third[_-]?party|vendored|_vendor|Pods|\.yarn)\//,
  // Further down the tree, `vendor` is as likely to be the project's own code, such as a shop's list of vendors.
  /^(?:[^/]+\/)?(?<!^(?:src|app)\/)vendor\/|\/(?:js|css|static|assets|public|javascripts)\/vendor\//,
];

export const GENERATED: readonly RegExp[] = [
  /(?:^|\/)(?:dist|gen|generated|__generated__)\//,
  /\.(?:min\.(?:js|css)|(?:js|css)\.map|pb\.(?:go|cc|h|swift|gw\.go)|(?:g|freezed)\.dart|(?:designer|g)\.cs)$/i,
  /[._](?:generated|gen|pb|pb2|pb2_grpc)\.(?:d\.)?\w{1,5}$|(?:^|\/)zz_generated/,
];

export const TESTS: readonly RegExp[] = [
  /(?:^|\/)(?:tests?|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|e2e|cypress|(?:unit|integration)[_-]tests?)\//i,
  /(?:^|\/)(?:mocks|fuzz|fuzzers?|test_?(?:utils?|fixtures|helpers?)|src\/test-\w{1,20})\//i,
  /(?:^|\/)spec\/(?!openapi|swagger)|\.(?:Unit|Integration)?Tests?\/|[a-z]Tests\/|\/(?:android|common|jvm|integration)Test\//,
  /[._-](?:test|spec)\.(?!ya?ml|json|md)\w{1,6}$|[._](?:tests|unittest|test-d|cy|tst)\.\w{1,6}$|\.snap$/i,
  /(?:^|\/)(?:test_[^/]{1,200}\.(?:py|rb|c|cc|cpp)|conftest\.py|tests?\.(?:py|rs|[jt]s))$/,
  /(?:\wTests?|[a-z\d]IT)\.(?:java|kt|scala|groovy|cs|swift|php)$|[a-z\d]Spec\.(?:scala|groovy|kt|hs)$/,
];

export const TRANSLATIONS: readonly RegExp[] = [
  /\.(?:pot?|mo|xliff|xlf|arb|strings|stringsdict|xcstrings|ftl)$|\/values-[\w-]{2,12}\/strings\.xml$/i,
  /(?:^|\/)(?:locales?|lang|i18n|l10n|translations?)\/(?:[^/]{1,100}\/){0,3}[^/]{1,100}\.(?:json|ya?ml|toml|properties)$/i,
  /(?:^|\/)(?:locales?|lang|i18n|l10n|translations?)\/[a-z]{2}(?:[_-]\w{2,10})?(?:\/[\w-]{1,100})?\.(?:php|[jt]s)$/,
];

export const ASSETS: readonly RegExp[] = [
  /\.(?:png|jpe?g|gif|webp|avif|ico|icns|bmp|tiff?|svg|psd|woff2?|[ot]tf|eot|mp[34]|webm|mov|ogg|wav|pdf)$/i,
];

/** Build and dependency files whose extension would otherwise classify them as docs or source. */
export const BUILD_FILES: readonly RegExp[] = [
  /(?:^|\/)(?:(?:[\w-]{1,40}[_-])?(?:requirements|constraints)(?:[\w/.-]{1,40})?|CMakeLists|robots|version|conanfile)\.txt$/i,
  /(?:^|\/)(?:(?:Docker|Container)file(?:\.\w{1,20})?|(?:Make|Gem|Rake|Pod|Pip|Proc|Jenkins|just)file|CODEOWNERS|VERSION)$|\.dockerfile$/i,
  /(?:^|\/)(?:go\.(?:mod|work)|configure\.ac|meson\.build|setup\.py|Package\.swift|mix\.exs)$|\.(?:gemspec|podspec|gradle|gradle\.kts|cmake|sbt)$/,
  /^[\w-]{1,40}\.(?:config|conf)\.[cm]?[jt]s$|(?:^|\/)\.[\w-]{1,40}rc\.[cm]?js$/,
];

export const DOCS: readonly RegExp[] = [
  /\.(?:md|mdx|markdown|rst|adoc|asciidoc|rdoc|txt)$|(?:^|\/)[a-z][\w-]{0,60}[a-z]\.[158]$|^release-?notes\//i,
  /(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUTORS|CHANGELOG|CHANGES|NEWS)(?:-\w{1,20})?$/i,
  // Only at the top: `src/docs/` is the code of a feature called docs.
  /^(?:(?:packages|crates)\/[^/]+\/)?(?:docs?|documentation|examples?|playground|man|\.github\/ISSUE_TEMPLATE)\//i,
];

export const CONFIG: readonly RegExp[] = [
  /\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|xml|plist|env|\w{2}proj|props|sln|tf|tfvars|hcl|ignore)$/i,
  /(?:^|\/)\.[^/]+$/,
];

export const DATA: readonly RegExp[] = [/\.(?:csv|tsv|jsonl|ndjson|geojson)$/i];

export const MIGRATION_FOLDER =
  /(?:migrations?(?:[_.-]\w{1,20})?|(?:\b|_)(?:migrate|evolutions|drizzle)|alembic\/versions|\b(?:db|database|schema|sql)\/(?:\w{1,20}\/)?(?:changelogs?|changes|delta|patches|updates|upgrades?))\//i;
/** A migration is numbered or is SQL, unlike the code in the same folder that runs migrations. */
export const MIGRATION_STEP =
  /(?:^|\/)(?:[vm]|version)?_?\d|\d{4}|\.sql$|alembic\/versions\/|db\/(?:changelog|migrate)\//i;
export const MIGRATION_NAME =
  /(?:^|\/)V\d[\d._]{0,30}__\w{1,200}\.\w{1,6}$|\.(?:up|down)\.sql$|(?:^|\/)(?:Version|m)?20\d{6}_?\d{6}\w{0,200}\.(?:sql|php|rb|py|cs|exs|rs|go|[jt]s)$|(?:^|\/)(?:db\.)?changelog-\d[\w.-]{0,60}\.(?:xml|sql)$/;

export const UI_FILES: readonly RegExp[] = [
  /\.(?:[jt]sx|vue|svelte|astro|css|s[ac]ss|less|styl|html?|erb|haml|slim|hbs|ejs|pug|twig|njk|liquid)$/i,
  /\.(?:blade\.php|cshtml|razor|xaml|storyboard|xib|heex|component\.ts)$|\/res\/layout\//i,
  /(?:View|Screen|ViewController|Activity|Fragment)\.(?:swift|kt)$|(?:^|\/)(?:widgets|screens)\/[\w/]{1,200}\.dart$/,
];

/** Folders that hold modules, and are not modules themselves. */
export const CONTAINER =
  /^(?:src|source|lib|libs|app|apps|packages|crates|modules|pkg|internal|cmd|main|java|kotlin)$/i;
