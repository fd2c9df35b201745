# Smithery takes the start command and the settings from the bundle that `make dist` builds,
# dist/termbridge-smithery-VERSION.mcpb. docs/releasing.md has the command that publishes it.
name: termbridge
target: local
