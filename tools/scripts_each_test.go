package tools

import (
	"strings"
	"testing"
)

func TestScriptToolNames(t *testing.T) {
	taken := map[string]bool{"run_command": true}
	long := strings.Repeat("a", 100)
	for _, c := range [][2]string{
		{"Build:Prod", "build_prod"}, {"build prod", "build_prod_2"}, {"build_prod_2", "build_prod_2_2"}, {"::a_:b-c::", "a__b-c"},
		{"run:command", "run_command_2"}, {"构建", "script"}, {"___", "script_2"},
		{long, long[:maxToolName]}, {long + "b", long[:maxToolName-2] + "_2"},
	} {
		if got := toolName(c[0], taken); got != c[1] {
			t.Errorf("%q is named %q, want %q", c[0], got, c[1])
		}
	}
}
