/** Files that re-export their neighbours, and that every parallel agent would want to edit. */
export const BARREL = /(?:^|\/)(?:index\.[cm]?[jt]s|__init__\.py|(?:mod|lib)\.rs)$/i;

export const SHARED_HELPER = /(?:^|\/)(?:utils?|helpers?|shared|common)(?:\/|\.\w{1,5}$)/i;

export const ROUTE =
  /(?:^|\/)(?:routes?|routers?|controllers?|handlers?|endpoints?|api|urls)[/.]|controller\.\w{1,5}$/i;

export const PAGE = /(?:^|\/)(?:pages?|screens?|views?|layouts?|templates)[/.]/i;

export const INTEGRATION = /(?:^|\/)(?:integrations?|webhooks?)\/|^(?:scripts?|deploy|\.github)\//i;

/** One file that holds all of a project's migrations. */
export const MIGRATION_LIST = /(?:^|\/)(?:db|database|storage|store)\/migrations\.\w{1,5}$/i;
