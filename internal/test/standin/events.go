package standin

import (
	"slices"
	"strconv"
	"time"
)

// An address is how a script names an object. The tab is a position.
type address struct {
	Window int    `json:"window"`
	Tab    int    `json:"tab"`
	ID     string `json:"id,omitempty"`
}

// An event is one Apple Event, as jxa.js sends it.
type event struct {
	address
	Term string `json:"term"`
	Text string `json:"text"`
}

type result struct {
	Value   any    `json:"value"`
	Error   int    `json:"error,omitempty"`
	Message string `json:"message,omitempty"`
}

const (
	notRunning        = -600
	connectionInvalid = -609
	invalidIndex      = -1719
	noSuchObject      = -1728
)

// failure has the text that JXA gives most errors, so only the number tells them apart.
func failure(number int) result { return result{Error: number, Message: "An error occurred."} }

// deliver carries out an event, unless its sender is gone before it gets its turn.
func (a *App) deliver(e event, gone <-chan struct{}) result {
	var latency time.Duration
	var awake chan struct{}
	a.locked(func() {
		a.events++
		if !a.running && a.failure == 0 && a.startupWindow {
			a.addWindow("")
		}
		a.running = a.running || a.failure == 0 // any event launches the app
		latency, awake = a.latency, a.awake
	})
	time.Sleep(latency)
	select {
	case <-awake:
	case <-gone:
	}
	select {
	case <-gone:
		return failure(notRunning)
	default:
	}
	if e.Term == "write" {
		defer a.intercept()()
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.failure != 0 {
		return failure(a.failure)
	}
	if !a.running { // it has quit since the event was sent
		return failure(connectionInvalid)
	}
	return a.toApp(e)
}

func (a *App) toApp(e event) result {
	switch e.Term {
	case "version":
		return result{Value: a.version}
	case "currentWindow":
		if a.current == nil {
			return result{}
		}
		return result{Value: address{Window: a.current.id}}
	case "createWindow":
		return result{Value: a.addWindow(e.Text).address()}
	case "windows.id":
		ids := []int{}
		for _, w := range a.listed() {
			ids = append(ids, w.id)
		}
		return result{Value: ids}
	case "every.id":
		return a.every(func(p *Pane) string { return p.ID })
	case "every.tty":
		return a.every(func(p *Pane) string { return p.variable("tty") })
	case "every.name":
		return a.every(func(p *Pane) string { return p.variable("name") })
	}
	i := slices.IndexFunc(a.windows, func(w *window) bool { return w.id == e.Window })
	if i < 0 {
		return failure(noSuchObject)
	}
	return a.toWindow(a.windows[i], e)
}

func (a *App) listed() []*window {
	return slices.DeleteFunc(slices.Clone(a.windows), func(w *window) bool { return w.floating })
}

func (a *App) every(property func(*Pane) string) result {
	all := [][][]string{}
	for _, w := range a.listed() {
		tabs := make([][]string, len(w.tabs))
		for i, t := range w.tabs {
			for _, p := range t.panes {
				tabs[i] = append(tabs[i], property(p))
			}
		}
		all = append(all, tabs)
	}
	return result{Value: all}
}

func (a *App) toWindow(w *window, e event) result {
	switch {
	case e.Term == "window.currentSession":
		return result{Value: w.current.current.address()}
	case e.Term == "window.select":
		a.raise(w)
		return result{}
	case e.Term == "createTab":
		return result{Value: a.addTab(w, e.Text).address()}
	case e.Tab >= len(w.tabs):
		return failure(invalidIndex)
	case e.Term == "tab.select":
		w.current = w.tabs[e.Tab]
		return result{}
	case e.Term == "tab.currentSession":
		return result{Value: w.tabs[e.Tab].current.address()}
	}
	for _, p := range w.tabs[e.Tab].panes {
		if p.ID == e.ID {
			return a.toPane(p, e)
		}
	}
	return failure(noSuchObject)
}

func (a *App) toPane(p *Pane, e event) result {
	switch e.Term {
	case "id":
		return result{Value: p.ID}
	case "tty":
		return result{Value: p.variable("tty")}
	case "contents":
		return result{Value: p.grid.contents()}
	case "variable":
		if value := p.variable(e.Text); value != "" {
			return result{Value: value}
		}
	case "write":
		p.Type(e.Text)
	case "split":
		if p.variable("tmuxRole") != "client" { // in a tmux tab, the command returns nothing
			return result{Value: a.addPane(p.tab, e.Text).address()}
		}
	case "select":
		p.tab.current = p
	case "close":
		a.remove(p)
	}
	return result{}
}

// variable returns a session variable, or "" for one that is unset.
func (p *Pane) variable(name string) string {
	if value, ok := p.variables[name]; ok {
		return value
	}
	if value, ok := p.grid.userVariables.Load(name); ok {
		return value.(string)
	}
	switch name {
	case "showingAlternateScreen":
		if p.grid.alternate() {
			return "1"
		}
		return "0"
	case "columns":
		return strconv.Itoa(Columns)
	case "rows":
		return strconv.Itoa(Rows)
	}
	return ""
}
