export const CHANGELOG =
  /(?:^|\/)(?:change_?log|changes|history|news|release[_-]?notes|releases)(?:[_-]\w{1,20})?(?:\.\w{1,8})?$|^\.changeset\//i;

/** A changelog, or a folder with a page for each release or a fragment for each change. */
export const RELEASE_NOTES = new RegExp(
  `${CHANGELOG.source}|(?:^|/)(?:change_?logs?(?:\\.d)?|changes|news(?:fragments)?|release[_-]?notes|releases)/`,
  "i",
);
