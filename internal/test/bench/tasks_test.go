//go:build unix

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
)

// A task is a piece of real work, and the facts that the model must be told in the course of it.
type task struct {
	name   string
	script string
	do     func(b *testing.B, agents []agent)
	facts  []string
}

var tasks = []task{
	{
		name: "A passing build: 900 lines in 3 minutes, one warning",
		script: `for i in $(seq 900); do
	if [ $i = 450 ]; then echo "src/cart/total.c:41:9: warning: unused variable 'discount'"
	else echo "[$i/900] Building C object src/CMakeFiles/shop.dir/module_$i.c.o"; fi
	sleep 0.2
done`,
		do: runToItsEnd, facts: []string{"unused variable 'discount'"},
	},
	{
		name: "One error in the middle of 10,000 lines",
		script: `for i in $(seq 10000); do
	if [ $i = 5000 ]; then echo "error: row 5000 has no price"; else echo "imported row $i"; fi
done; exit 1`,
		do: runToItsEnd, facts: []string{"row 5000 has no price"},
	},
	{
		name: "Ten steps in pdb",
		script: `cat >cart.py <<'END'
prices = [1201, 1302, 1403]
total = 0
for price in prices:
    total += price
print(total)
END
exec python3 -m pdb cart.py`,
		do: converse("cart.py(1)",
			"n", "cart.py(2)", "p prices[::-1]", "[1403, 1302, 1201]", "n", "cart.py(3)", "n", "cart.py(4)", "p price * 2", "2402",
			"b 5", "Breakpoint 1", "c", "> print(total)", "p total", "3906", "p total / 3", "1302.0", "whatis total", "<class 'int'>"),
		facts: []string{"[1403, 1302, 1201]", "2402", "3906", "1302.0", "<class 'int'>"},
	},
	{
		name: "A wizard with five questions",
		script: `for question in Name Version Licence Author 'Is this right'; do printf '%s? ' "$question"; read -r answer; all="$all $answer"; done
echo "Created$all"`,
		do:    converse("Name?", "shop", "Version?", "1.0.0", "Licence?", "MIT", "Author?", "me", "Is this right?", "yes", "Created"),
		facts: []string{"Licence?", "Created shop 1.0.0 MIT me yes"},
	},
	{
		name: "Why the user's command failed",
		script: `echo "FAIL cart: got 41, want 42"
for i in $(seq 60); do echo "ok   module_$i 0.01s"; done; echo "1 of 61 failed"; exit 3`,
		do: func(_ *testing.B, agents []agent) {
			for _, a := range agents {
				a.investigate(taskCommand, "1 of 61 failed")
			}
		},
		facts: []string{"got 41, want 42"},
	},
}

const taskCommand = "bash ~/task"

// runToItsEnd runs the command everywhere at once. The other servers have no call that waits for
// a command's end, so they are asked only as often as termbridge, the first agent, returns.
func runToItsEnd(_ *testing.B, agents []agent) {
	const lastPolls, pause = 2, 3 * time.Second
	done := make([]bool, len(agents))
	for i, a := range slices.Backward(agents) {
		done[i] = a.begin(taskCommand)
	}
	pollOthers := func() {
		for i := 1; i < len(agents); i++ {
			done[i] = done[i] || agents[i].poll()
		}
	}
	for !done[0] {
		pollOthers()
		done[0] = agents[0].poll()
	}
	for range lastPolls {
		time.Sleep(pause) // a model's turn
		pollOthers()
	}
	for i, a := range agents {
		if !done[i] {
			a.giveUp()
		}
	}
}

// converse takes what the program shows first, and then each answer with what it brings.
func converse(first string, steps ...string) func(*testing.B, []agent) {
	return func(_ *testing.B, agents []agent) {
		for _, a := range agents {
			a.open(taskCommand, first)
			for step := range slices.Chunk(steps, 2) {
				a.answer(step[0], step[1])
			}
		}
	}
}

// newAgents returns termbridge's, and one for each other server that can run here, each with a new terminal.
func newAgents(b *testing.B) []agent {
	home := testenv.NewHome(b)
	agents := []agent{bridgeAgent{&meter{name: "termbridge", server: serve(b, ptyCommand(b, home)), home: home}}}
	if path, ok := peer("tmux-mcp"); ok {
		t := newTmux(b)
		agents = append(agents, &tmuxAgent{meter: &meter{name: "tmux-mcp", server: serve(b, t.server(path)), home: t.home}, tmux: t})
	}
	if path, ok := peer("desktop-commander"); ok && canCutOffNetwork() {
		home := testenv.NewHome(b)
		agents = append(agents, &commanderAgent{meter: &meter{name: "Desktop Commander", server: serve(b, commander(home, path)), home: home}})
	}
	return agents
}

// A cost is what some work took from one server.
type cost struct{ calls, characters, missed int }

func (c cost) String() string {
	text := fmt.Sprintf("%d / %d", c.calls, c.characters)
	if c.missed > 0 {
		text += fmt.Sprintf(", **%d missed**", c.missed)
	}
	return text
}

func BenchmarkTasks(b *testing.B) {
	testenv.Need(b, "python3")
	var totals []cost
	for i, task := range tasks {
		b.Run(fmt.Sprint(i+1), func(b *testing.B) {
			agents := newAgents(b)
			if totals == nil {
				totals = make([]cost, len(agents))
				for _, a := range agents {
					costs.heads = append(costs.heads, a.bill().name)
				}
			}
			for _, a := range agents {
				a.bill().home.Write("task", "cd\n"+task.script+"\n")
			}
			task.do(b, agents)
			row := []string{task.name}
			for i, a := range agents {
				c := task.costOf(a.bill())
				row = append(row, c.String())
				totals[i] = cost{totals[i].calls + c.calls, totals[i].characters + c.characters, totals[i].missed + c.missed}
			}
			costs.add(row...)
		})
	}
	row := []string{"Together"}
	for _, total := range totals {
		row = append(row, total.String())
	}
	costs.add(row...)
}

func (t task) costOf(m *meter) cost {
	c := cost{calls: m.calls, characters: m.characters()}
	if slices.ContainsFunc(t.facts, func(fact string) bool { return !strings.Contains(m.results.String(), fact) }) {
		c.missed = 1
	}
	return c
}
