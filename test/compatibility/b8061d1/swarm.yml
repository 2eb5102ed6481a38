# Swarmgate's settings. Every key is optional; `swarmgate validate` checks them.
version: 1

gate:
  # approvals: 1 # from people who neither wrote nor ordered the change
  # requester_may_approve: [your-login] # if you maintain alone
  # Bots whose changes nobody orders. Their pull requests need an approval too, so they no longer auto-merge alone.
  trusted_bots:
    - "dependabot[bot]"
    - "renovate[bot]"

run:
  runner: claude # or codex
  # Installs the dependencies, in each agent's worktree.
  # setup: make install
  # These decide whether the agents' work passes.
  verify:
    # No test command was found. Write yours here.
    # test: make test
