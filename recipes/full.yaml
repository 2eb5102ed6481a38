apiVersion: agent-toolkit.dev/v1alpha1
kind: SwarmRecipe
metadata:
  name: full
  description: Security-sensitive changes, releases and migrations. Planned, hardened and tried out.
spec:
  execution:
    max_concurrency: 5
    max_role_round_trips: 2
  budget:
    max_total_tokens: 24000000
    max_cost_usd: 50
    max_wall_seconds: 7200
    per_role:
      planner: { max_tokens: 3000000 }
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
    designer:
      persona: designer
      policy: writer
      model_profile: design
      duty: build
      when: [ui]
      consumes: [commit]
      produces: [designed-commit]
    # A role that follows a conditional one also consumes the work before it, so that a skip cannot start it early.
    refactorer:
      persona: reviewer
      policy: writer
      model_profile: review
      duty: check
      variants:
        - { checklist: REFACTOR }
      consumes: [commit, designed-commit]
      produces: [refactored-commit]
    hardener:
      persona: security-reviewer
      policy: writer
      model_profile: hardening
      duty: check
      when: [security, migration, schema, performance, types]
      variants:
        - { when: [security], persona: security-reviewer }
        - { when: [migration, schema], persona: reviewer, checklist: DATABASE }
        - { when: [performance], persona: reviewer, checklist: PERFORMANCE }
        - { when: [types], persona: reviewer, checklist: TYPESCRIPT }
      consumes: [refactored-commit]
      produces: [hardened-commit]
    qa:
      persona: qa-engineer
      policy: writer
      model_profile: qa
      duty: check
      backed_by:
        - { when: [ui], persona: e2e-runner }
      consumes: [refactored-commit, hardened-commit]
      produces: [qa-report]
    architect:
      persona: architect
      policy: integrator
      model_profile: architecture
      duty: integrate
      consumes: [qa-report]
      produces: [final-candidate]
