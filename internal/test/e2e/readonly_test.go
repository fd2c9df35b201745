//go:build unix

package e2e

import (
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

// A shell without the hook whose command the user has interrupted is where a status could only be had by typing.
func TestNoReadOnlyToolTypes(t *testing.T) {
	eachPane(t, []string{"dash"}, func(t *testing.T, r *rig) {
		r.home.Write(".profile", "PS1='$ '\n")
		r.start().leave(r.sleeper())
		r.userTypes("\x03")
		r.atPrompt()
		before := r.text()
		r.pane.BeforeNextWrite(func() { t.Error("something was typed") })
		listed, err := r.ListTools(t.Context(), mcp.ListToolsRequest{})
		if err != nil {
			t.Fatal(err)
		}
		ended := r.wait().Want(t, "state=finished")
		has(t, ended.Status["hint"], "status is not known")
		required := map[string]any{"linesOfOutput": 5, "projectName": "app", "rawCommand": "ls"}
		called := 0
		for _, tool := range listed.Tools {
			if hint := tool.Annotations.ReadOnlyHint; hint != nil && *hint {
				arguments := args{}
				for _, name := range tool.InputSchema.Required {
					arguments[name] = required[name]
				}
				if res := r.Call(tool.Name, arguments); res.IsError && tool.Name != "list_scripts" { // there is no project
					t.Errorf("%s: %s", tool.Name, res.Raw)
				}
				called++
			}
		}
		if after := r.text(); after != before || called < 6 {
			t.Fatalf("after %d tools the pane shows:\n%s", called, after)
		}
	})
}
