//go:build unix

package bench

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"termbridge/internal/test/testenv"
	"termbridge/internal/test/testenv/farhost"
)

// A task is a piece of real work, and the facts that the model must be told in the course of it.
type task struct {
	name   string
	script string
	do     func(b *testing.B, agents []agent)
	facts  []string
	// mostlySleeps lets the other tasks run meanwhile.
	mostlySleeps bool
}

var tasks = []task{
	{
		name: "A passing build: 900 lines in 3 minutes, one warning",
		script: `for i in $(seq 900); do
	if [ $i = 450 ]; then echo "src/cart/total.c:41:9: warning: unused variable 'discount'"
	else echo "[$i/900] Building C object src/CMakeFiles/shop.dir/module_$i.c.o"; fi
	sleep 0.2
done`,
		do: runToItsEnd, facts: []string{"unused variable 'discount'"}, mostlySleeps: true,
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
	{
		name:   "A menu: the third of twelve regions",
		script: `echo "Deploying to $(for n in $(seq 12); do echo region-$n zone-$n; done | xargs -o dialog --stdout --menu Region 20 50 12)"`,
		do: pressAll("region-12",
			keystroke{[]string{"down", "down"}, "\x1bOB\x1bOB", "region-12"}, keystroke{[]string{"enter"}, "\r", "Deploying to"}),
		facts: []string{"region-12", "Deploying to region-3"},
	},
	{
		name: "Two edits in vim, in a file of 200 lines",
		script: `for i in $(seq 200); do echo "route_$i = { path = \"/shop/cart/$i\", timeout = 30, retries = 3 }"; done >routes.toml
vim -n -u NONE -N routes.toml; echo "$(grep -c 'timeout = 90' routes.toml) routes changed"`,
		do: pressAll("route_20 ",
			keystroke{[]string{":5s/30/90/", "enter"}, ":5s/30/90/\r", `5", timeout = 90`},
			keystroke{[]string{":9s/30/90/", "enter"}, ":9s/30/90/\r", `9", timeout = 90`},
			keystroke{[]string{":wq", "enter"}, ":wq\r", "routes changed"}),
		facts: []string{`5", timeout = 90`, "2 routes changed"},
	},
	{
		name: "Three commands behind ssh",
		do: func(b *testing.B, agents []agent) {
			for _, a := range agents {
				host := farhost.Start(b, "far", a.bill().home.Dir)
				host.Home.Write("app.log", strings.Repeat("GET /cart 200\n", 30)+"GET /pay 502\n")
				a.bill().home.Write("task", "exec "+host.Login(`env PS1="far$ " bash --norc`)+"\n")
				a.open(taskCommand, "far$")
				a.runFar("wc -l app.log", "31 app.log")
				a.runFar("grep -v 200 app.log", "/pay 502")
				a.runFar("ls releases", "No such file")
			}
		},
		facts: []string{"31 app.log", "/pay 502", "No such file"},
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

// A keystroke is some keys, by termbridge's names and as bytes, and what they bring.
type keystroke struct {
	names       []string
	bytes, want string
}

// pressAll is converse for a full-screen program.
func pressAll(first string, strokes ...keystroke) func(*testing.B, []agent) {
	return func(_ *testing.B, agents []agent) {
		for _, a := range agents {
			a.open(taskCommand, first)
			for _, k := range strokes {
				a.press(k.names, k.bytes, k.want)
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
type cost struct {
	server                    string
	calls, characters, missed int
}

func (c cost) String() string {
	text := fmt.Sprintf("%d / %d", c.calls, c.characters)
	if c.missed > 0 {
		text += fmt.Sprintf(", **%d missed**", c.missed)
	}
	return text
}

func BenchmarkTasks(b *testing.B) {
	for _, program := range []string{"python3", "dialog", "vim"} {
		testenv.Need(b, program)
	}
	results := make([][]cost, len(tasks))
	var inBackground sync.WaitGroup
	for i, task := range tasks {
		b.Run(fmt.Sprint(i+1), func(one *testing.B) {
			if !task.mostlySleeps {
				results[i] = task.run(one, newAgents(one))
				return
			}
			agents := newAgents(b)
			inBackground.Go(func() { results[i] = task.run(b, agents) })
		})
	}
	inBackground.Wait()
	var totals []cost
	for i, result := range results {
		if result == nil {
			continue
		}
		if totals == nil {
			totals = make([]cost, len(result))
		}
		for j, c := range result {
			totals[j] = cost{c.server, totals[j].calls + c.calls, totals[j].characters + c.characters, totals[j].missed + c.missed}
		}
		addCosts(tasks[i].name, result)
	}
	for _, total := range totals {
		costs.heads = append(costs.heads, total.server)
	}
	addCosts("Together", totals)
}

func addCosts(name string, each []cost) {
	row := []string{name}
	for _, c := range each {
		row = append(row, c.String())
	}
	costs.add(row...)
}

func (t task) run(b *testing.B, agents []agent) (each []cost) {
	for _, a := range agents {
		a.bill().home.Write("task", "cd\n"+t.script+"\n")
	}
	t.do(b, agents)
	for _, a := range agents {
		each = append(each, t.costOf(a.bill()))
	}
	return each
}

func (t task) costOf(m *meter) cost {
	c := cost{server: m.name, calls: m.calls, characters: m.characters()}
	if slices.ContainsFunc(t.facts, func(fact string) bool { return !strings.Contains(m.results.String(), fact) }) {
		c.missed = 1
	}
	return c
}
