# yaml-language-server: $schema=../swarm.schema.json
version: 1
risk:
  rules:
    - paths: [src/gate/, src/github/, src/pull-flow/, src/label-flow/, workflows/]
      recipe: full
      reason: It decides what may merge.
