version: "3"
tasks:
  publish:
    desc: Publishes
    cmd: echo publish
  serve: echo serve
