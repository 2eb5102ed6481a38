// How a command's purpose is recognised. Commands are matched without their launchers, as `eslint .` for `npx eslint .`.

/**
 * - `deploy` sends something out. `rewrite` edits the source, or never ends. `browser` needs a browser or a device.
 * - `machine` changes the machine, as `apt-get install` does. `install` and `prepare` change only the checkout.
 * - `chatter` only prints, tidies up, or sets an option of the shell.
 * - `unchecked` is too long, or starts too many scripts, to be sure that it does not deploy.
 */
export type Purpose =
  | "deploy"
  | "rewrite"
  | "browser"
  | "machine"
  | "install"
  | "prepare"
  | "build"
  | "typecheck"
  | "lint"
  | "test"
  | "chatter"
  | "unchecked";

type Patterns = readonly (readonly [Purpose, RegExp])[];

const program = (names: string): RegExp =>
  new RegExp(
    `^(${names
      .trim()
      .split(/\s*\n\s*/)
      .join("|")})( |$)`,
  );

const CARGO = String.raw`cargo( \+\S+)?`;
const MAVEN = String.raw`(\./)?mvnw?( \S+)*`;
const GRADLE = String.raw`(\./)?gradlew?( \S+)*`;
const DJANGO = String.raw`(python[\d.]* )?(\S+/)?manage\.py`;
/** These rewrite files unless an option tells them only to check. */
const FORMATTERS = `ruff format|black|isort|pint|php-cs-fixer fix|dotnet format|go fmt|${CARGO} fmt`;
const ARTISAN = String.raw`php[\d.]* artisan`;

/** The first match decides. */
export const COMMAND_PATTERNS: Patterns = [
  [
    "chatter",
    program(
      "echo|rm|docker[ -]compose down|printf|set|ls|pwd|cat|env|printenv|uname|which|true|sleep|git config|npm (config|ls)|pip (list|freeze)|bundle env|go env",
    ),
  ],
  ["chatter", /^\S+ (--version|-v|-V|version|--info)$/],
  // init makes a virtual environment of its own.
  ["chatter", /^(source|\.) \S*venv\/bin\/activate$|^(uv )?venv( \.?venv)?$/],
  [
    "deploy",
    program(String.raw`
      (npm|pnpm|yarn|bun|cargo|poetry|uv|hatch|lerna|changeset|jsr|deno|vsce|dotnet)( \S+)* publish
      semantic-release|release-it|np|changelogen|pkg-pr-new|goreleaser|twine|gem push|dotnet nuget push
      (sudo )?docker( \S+)* (push|--push|login)|git push|gh|gh-pages|kubectl|helm|terraform|pulumi|ansible-playbook
      aws|gcloud|az|heroku|flyctl|vercel|netlify|firebase|wrangler (deploy|publish)|serverless|ssh|scp|rsync
      (cap \S+|kamal|fly|cdk|sam|sls|sst|dep) deploy|mkdocs gh-deploy|curl( \S+)* (-T|--upload-file|\S*codecov\S*)
      codecov|coveralls|goveralls|smokeshow|chromatic|sonar-scanner
      (${MAVEN}|${GRADLE}) \S*(deploy|publish|release|sonar|jib)\S*
    `),
  ],
  [
    "rewrite",
    / (--fix|--write|--apply|--watch(All)?|--updateSnapshot)( |$)|^(prettier|gofmt)\b.* -w( |$)|^go mod tidy$/,
  ],
  ["rewrite", new RegExp(`^(${FORMATTERS})(?!.* (--(check|diff|test|dry-run|verify|list)|-c))( |$)`)],
  ["rewrite", /^rubocop.* (-[aA]|--auto-?correct\S*)( |$)/],
  [
    "browser",
    program(
      "playwright test|cypress|karma|wdio|nightwatch|testcafe|detox|web-test-runner|wtr|zuul|airtap|playwright-test|rails test:(system|all)|php artisan dusk",
    ),
  ],
  [
    "machine",
    program(String.raw`
      (sudo( -\S+)* )?(apt-get|apt)( -\S+)* (update|install)
      (sudo )?(npm|pnpm|yarn) (i|install|add)( \S+)* -(-global|f?gf?)|(sudo )?npm -g (i|install)|yarn global add
      corepack|pipx install|uv (tool|python) install|go install \S+@\S+|cargo install|gem install
      rustup (component add|target add|default|update|toolchain install)|sudo systemctl start|sudo service \S+ start
      docker[ -]compose( \S+)* up( \S+)* (-d|--detach|--wait)|(sudo -u \w+ )?(psql|createdb|createuser|mysql)
    `),
  ],
  [
    "install",
    program(String.raw`
      (npm|pnpm|bun) (ci|i|install|clean-install)|yarn install|yarn( --\S+)*$|nci$|ni$
      (uv )?pip3? install|uv sync|(poetry|pipenv|pdm|bundle|composer) install|pipenv sync
      go mod download|go get( -\S+)*( \./\.\.\.| \.)?$|cargo fetch|dotnet (tool )?restore|mix deps\.get
    `),
  ],
  [
    "prepare",
    program(String.raw`
      cp|touch|mkdir|prisma (generate|migrate deploy|db push)|drizzle-kit (push|migrate)|knex migrate:latest
      (rails|rake)( \S+)* db:\S+|${DJANGO} (migrate|collectstatic|compilemessages)|alembic upgrade
      rails assets:precompile|${ARTISAN} (key:generate|migrate(:fresh)?|db:seed)
      mix ecto\.\S+|nux[it] prepare|svelte-kit sync
    `),
  ],
  ["typecheck", /^tsc\b.* --noEmit/],
  [
    "typecheck",
    program(`
      tsd|tstyche|vue-tsc|svelte-check|tsgo|attw|astro check|nux[it] typecheck|flow|deno check
      mypy|pyright|basedpyright|ty check|pyrefly check|srb tc|steep check|phpstan|psalm|go vet|${CARGO} check
    `),
  ],
  [
    "lint",
    program(String.raw`
      eslint|oxlint|xo|standard|ts-standard|stylelint|jshint|knip|publint|next lint|biome (ci|check|lint)|dprint check
      (prettier|oxfmt)( \S+)* (--check|-c|--list-different|-l)|deno (lint|fmt --check)
      ruff check|flake8|pylint|(ruff format|black|isort)( \S+)* --check(-only)?
      golangci-lint run|staticcheck|test -z "?\$\(gofmt\S*|${CARGO} clippy|${CARGO} fmt( \S+)* --check
      rubocop|standardrb|phpcs|pint( \S+)* --test|dotnet format( \S+)* --verify-no-changes|mix credo
      ${GRADLE} \S*(spotlessCheck|ktlintCheck|detekt)|${MAVEN} (spotless|checkstyle):check
    `),
  ],
  ["build", /^(\.\/)?(mvnw?|gradlew?) .*(-DskipTests|-Dmaven\.test\.skip|-x test)|^cargo test .*--no-run/],
  [
    "test",
    program(String.raw`
      vitest|jest|_?mocha|ava|tap|tape|uvu|borp|jasmine|qunit|lab|(react-scripts|bun|deno|vp) test
      (node|tsx)( \S+)* (--test|\S*node_modules/\S*(jest|mocha|vitest)\S*)
      pytest|py\.test|unittest|${DJANGO} test|go test|gotestsum|${CARGO} (test|nextest run)
      rspec|parallel_(rspec|test)|rails (test|t)|phpunit|pest|${ARTISAN} test|paratest|dotnet test|mix test|ctest|bats
      ${MAVEN} (test|verify|package|install)|${GRADLE} (\S*:)?(test|check|build)
    `),
  ],
  [
    "build",
    program(String.raw`
      tsc|unbuild|obuild|tsup|tsdown|rollup|webpack|esbuild|(vite|vp|next|nuxt|astro) build
      go build|${CARGO} build|dotnet build|cmake|make$|\./configure|${GRADLE} assemble|mix compile
    `),
  ],
];

const word = (words: string): RegExp => new RegExp(`(^|[^a-z])(${words})([^a-z]|$)`, "i");

/** What a script's or a shell script's name says. The first match decides. */
export const NAME_PATTERNS: Patterns = [
  ["deploy", word("deploy|publish|release|upload|push|ship")],
  ["rewrite", word("fix|watch|update|write")],
  ["browser", word("e2e|browsers?|playwright|cypress|system|visual")],
  ["typecheck", word("type-?check|types?|typings?|typescript|tsc|tsd|mypy|pyright")],
  ["lint", word("lint|eslint|prettier|style|vet|(format|fmt).check|check.(format|fmt)")],
  ["prepare", word("generate|codegen|migrate|db|prestart|bootstrap")],
  ["build", word("build|compile")],
  ["test", word("(unit)?tests?|specs?|unit|coverage|cover")],
];
