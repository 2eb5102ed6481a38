# The GitHub App's manifest. docs/app.md says what each permission is for.
name: Swarmgate
description: A plan comment on every pull request, and a merge gate that needs an independent human.
public: false

default_events:
  - check_run
  - check_suite
  - issue_comment
  - issues
  - merge_group
  - pull_request
  - pull_request_review
  - push

default_permissions:
  checks: write
  # `read` will do for these two if agents are not used.
  contents: write
  issues: write
  members: read
  merge_queues: read
  metadata: read
  pull_requests: write
  # Swarmgate posts no status as an App, but a ruleset can only pin a check to an App that may.
  statuses: write
