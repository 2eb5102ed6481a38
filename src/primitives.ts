// Value types that every layer shares.

/** An account's name as GitHub spells it. It ends in `[bot]` unless its type is User. A deleted account is null. */
export type Login = string;
/** A git object id, such as a commit's SHA. */
export type Oid = string;
/** Milliseconds since 1970 by GitHub's clock, in whole seconds. Never a commit's date, which anyone can forge. */
export type Time = number;
