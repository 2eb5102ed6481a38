apiVersion: agent-toolkit.dev/v1alpha1
kind: SwarmRecipe
metadata:
  name: team
  description: Medium features, cross-module work, and schema or public API changes. Planned first.
spec:
  execution:
    max_concurrency: 5
    max_role_round_trips: 2
  budget:
    max_total_tokens: 12000000
    max_cost_usd: 25
    max_wall_seconds: 7200
    per_role:
      planner: { max_tokens: 2000000 }
  gates:
    require_plan_approval: true
    require_final_approval: true
    allow_direct_base_merge: false
  roles:
    planner:
      persona: planner
      policy: read-only
      model_profile: planning
      duty: plan
      produces: [task-contract]
    implementer:
      persona: implementer
      policy: writer
      model_profile: coding
      duty: build
      parallel: true
      consumes: [task-contract]
      produces: [commit]
    reviewer:
      persona: reviewer
      policy: reviewer-writer
      model_profile: review
      duty: check
      skip_for: [chore]
      backed_by:
        - { when: [public-api, size], persona: code-reviewer }
      consumes: [commit]
      produces: [reviewed-commit]
    architect:
      persona: architect
      policy: integrator
      model_profile: architecture
      duty: integrate
      consumes: [reviewed-commit]
      produces: [final-candidate]
