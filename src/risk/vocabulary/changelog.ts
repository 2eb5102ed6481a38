export const CHANGELOG =
  /(?:^|\/)(?:change_?log|changes|history|news|release[_-]?notes|releases)(?:[_-]\w{1,20})?(?:\.\w{1,8})?$|^\.changeset\//i;
