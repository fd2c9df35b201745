version: "3"

vars:
  RAN:
    sh: touch ran

x-quiet: &quiet
  silent: true
  desc: From an anchor

includes:
  docs: ./docs
  flat:
    taskfile: ./docs/Taskfile.yml
    flatten: true
    excludes: [serve]
  inner:
    taskfile: ./docs
    internal: true
  missing:
    taskfile: ./missing.yml
    optional: true

tasks:
  test:
    desc: Runs the tests
    aliases: [t]
    cmds:
      - ./show {{.CLI_ARGS}}
  short: echo short
  steps:
    - echo one
    - cmd: echo two
  merged:
    <<: *quiet
    cmd: ./show "{{.CLI_ARGS}}"
  all:
    cmds:
      - task: test
  hidden:
    internal: true
    cmd: echo hidden
