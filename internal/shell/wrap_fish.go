package shell

import (
	"strings"
)

func (fish) onWindows() CommandSet { return GitBashCommands }

func (fish) respell(Kind, Source) []Word { return nil }

// wrap uses a block for variables. fish has no subshell, so a change of folder takes a
// second fish, which skips config.fish lest that undo what the session has set since.
func (fish) wrap(t Target, j Job) string {
	if j.Dir == "" && j.Venv.Dir == "" && j.harmless() && (len(j.Env) == 0 || j.Shape.isPlainCall()) {
		return j.assignments() + j.Command
	}
	var steps []string
	if j.Dir != "" {
		steps = append(steps, j.cd(t)+" || exit")
	}
	var hooks []string
	for _, tool := range j.tools {
		hooks = append(hooks, tool.fishHook)
		steps = append(steps, "functions -q "+tool.fishHook+" && "+tool.fish)
	}
	for _, v := range j.Env {
		steps = append(steps, "set -lx "+v.Name+" "+Quote(Fish, v.Value))
	}
	if j.Venv.Dir != "" {
		steps = append(steps, "set -lx PATH $VIRTUAL_ENV/bin $PATH")
	}
	line := strings.Join(append(steps, j.Command), "; ")
	if hooks != nil { // the option is dropped if the session has none of them
		return "fish --init-command=(functions " + strings.Join(hooks, " ") + " | string collect) -Nc " + Quote(Fish, line)
	}
	if j.Dir != "" || j.Shape.isStateful() || j.Shape.only() == nil {
		return "fish -Nc " + Quote(Fish, line)
	}
	return "begin; " + line + "; end"
}
