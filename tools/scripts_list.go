package tools

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/session"
	"termbridge/internal/text/excerpt"
	"termbridge/scripts/tasks"
)

const (
	// scriptRoom is for one script's command, and again for its description.
	scriptRoom = 2000
	// nameRoom is for the name of a script or a package.
	nameRoom = 500
	// problemRoom is for all the files that could not be read.
	problemRoom = 3000
	// searchTimeout ends a search with a very slow regex, well before a client gives up.
	searchTimeout = 10 * time.Second
)

func (g *scriptGroup) listScripts() server.ServerTool {
	type args struct {
		sessionArg
		Dir     string `json:"dir"`
		Package string `json:"package"`
		Search  string `json:"search"`
	}
	return newTool("list_scripts", "List a project's package.json scripts, with its workspaces, and its make, just and other tasks.",
		reads, func(ctx context.Context, a args) (reply, error) {
			search, err := session.Pattern("search", a.Search)
			if err != nil {
				return reply{}, err
			}
			place, err := g.Sessions.Locate(ctx, a.Session)
			if err != nil {
				return reply{}, err
			}
			project, err := g.project(place.Cwd, a.Dir, a.Package)
			if err != nil {
				return reply{}, err
			}
			text, err := scriptList{project, g.Sessions.Fitter()}.text(ctx, search)
			return reply{text: text}, err
		}, dirParam(), packageParam(), mcp.WithString("search", mcp.Description("Regex")), sessionParam())
}

// A scriptList writes a project's scripts within the limit of a result. It shortens each package by
// itself, since one cut through the whole would leave scripts under the wrong heading.
type scriptList struct {
	project tasks.Project
	fit     func(text string, room int) excerpt.Excerpt // masks and shortens
}

// A detail is how much is shown of a package.
type detail int

const (
	withCommands detail = iota
	withNames
	withCount
)

func (l scriptList) text(ctx context.Context, search *regexp.Regexp) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, searchTimeout)
	defer cancel()
	own, members, problems := l.project.List()
	own, members = l.matching(ctx, own, search), l.matching(ctx, members, search)
	if search != nil && ctx.Err() != nil {
		return "", errors.New("the search took too long; use a simpler regex, or set package")
	}
	ending := l.problems(problems)
	switch {
	case len(own)+len(members) > 0:
		return l.shortened(own, members, session.ResultLimit-excerpt.Length(ending)) + ending, nil
	case search != nil:
		return "no script matches" + ending, nil
	}
	return "no scripts in " + l.project.Dir() + ending, nil
}

// matching keeps the scripts that match, or whose package does, and the packages that still have one.
func (l scriptList) matching(ctx context.Context, packages []tasks.Package, search *regexp.Regexp) (kept []tasks.Package) {
	// Matching what is shown keeps a search from spelling out a masked secret.
	matches := func(text string) bool { return ctx.Err() == nil && search.MatchString(l.show(text, scriptRoom)) }
	for _, p := range packages {
		if search != nil && (p.Runner != tasks.NodeRunner || !matches(l.project.Label(p))) {
			p.Scripts = slices.DeleteFunc(slices.Clone(p.Scripts), func(s tasks.Script) bool {
				return !matches(s.Name) && !matches(s.Command) && (s.Description == "" || !matches(s.Description))
			})
		}
		if len(p.Scripts) > 0 {
			kept = append(kept, p)
		}
	}
	return kept
}

// shortened gives up detail until the list fits: first the members' commands, and last their names.
func (l scriptList) shortened(own, members []tasks.Package, room int) string {
	const hint = "\nShortened to fit; set package or search to see more."
	if text, fits := l.sections(own, withCommands, members, withCommands, room); fits {
		return text
	}
	room -= len(hint)
	for _, details := range [][2]detail{{withCommands, withNames}, {withNames, withNames}, {withCommands, withCount}, {withNames, withCount}} {
		if text, fits := l.sections(own, details[0], members, details[1], room); fits {
			return text + hint
		}
	}
	var labels []string
	for _, p := range members {
		labels = append(labels, l.project.Label(p))
	}
	var lines []string
	if labels != nil {
		lines = append(lines, "other packages: "+l.names(slices.Compact(labels), room*3/4))
		room -= excerpt.Length(lines[0])
	}
	for i, p := range own {
		heading := l.heading(p, withNames)
		lines = slices.Insert(lines, i, heading+"\n  "+l.names(scriptNames(p), room/len(own)-excerpt.Length(heading)-len("\n  \n")))
	}
	return l.fit(strings.Join(lines, "\n"), session.ResultLimit-len(hint)).Text + hint
}

// sections writes each package under its heading, and gives up as soon as they pass the room.
func (l scriptList) sections(own []tasks.Package, ownDetail detail, members []tasks.Package, memberDetail detail, room int) (string, bool) {
	var lines []string
	add := func(line string) {
		lines = append(lines, line)
		room -= excerpt.Length(line) + len("\n")
	}
	for i, p := range slices.Concat(own, members) {
		shown := memberDetail
		if i < len(own) {
			shown = ownDetail
		}
		switch shown {
		case withCommands:
			add(l.heading(p, shown))
			for i := 0; i < len(p.Scripts) && room >= 0; i++ {
				add(l.scriptLine(p.Scripts[i]))
			}
		case withNames:
			add(l.heading(p, shown))
			add("  " + l.names(scriptNames(p), 2*session.ResultLimit))
		case withCount:
			add(fmt.Sprintf("%s: %d scripts", l.heading(p, shown), len(p.Scripts)))
		}
		if room < 0 {
			return "", false
		}
	}
	return strings.Join(lines, "\n"), true
}

// heading names a package's folder in full where there is room, and otherwise from the workspace's root.
func (l scriptList) heading(p tasks.Package, shown detail) string {
	switch {
	case p.Runner != tasks.NodeRunner:
		return l.show(fmt.Sprintf("runner %s (%s)", p.Runner, p.Path), scriptRoom)
	case shown == withCommands || p.Dir() == l.project.Root:
		return l.show(fmt.Sprintf("package %s (%s)", l.project.Label(p), p.Dir()), scriptRoom)
	}
	return l.show(fmt.Sprintf("package %s (%s)", l.project.Label(p), l.project.Folder(p)), scriptRoom)
}

func (l scriptList) scriptLine(s tasks.Script) string {
	line := strings.TrimSuffix("  "+l.show(s.Name, nameRoom)+": "+l.show(s.Command, scriptRoom), " ")
	if s.Description != "" {
		line += "  # " + l.show(s.Description, scriptRoom)
	}
	return line
}

func scriptNames(p tasks.Package) []string {
	names := make([]string, len(p.Scripts))
	for i, s := range p.Scripts {
		names[i] = s.Name
	}
	return names
}

// names joins as many whole names as fit, and counts the rest.
func (l scriptList) names(names []string, room int) string {
	room -= len(", and 1000000 more")
	var shown []string
	for i, name := range names {
		name = l.show(name, nameRoom)
		room -= excerpt.Length(name) + len(", ")
		if room < 0 {
			shown = append(shown, fmt.Sprintf("and %d more", len(names)-i))
			break
		}
		shown = append(shown, name)
	}
	return strings.Join(shown, ", ")
}

func (l scriptList) problems(problems []error) string {
	var b strings.Builder
	for i, problem := range problems {
		if b.Len() > problemRoom {
			fmt.Fprintf(&b, "\nnot read: %d more", len(problems)-i)
			break
		}
		b.WriteString("\nnot read: " + l.show(problem.Error(), scriptRoom))
	}
	return b.String()
}

// show masks a text and keeps it to one line.
func (l scriptList) show(text string, room int) string {
	return strings.ReplaceAll(l.fit(text, room).Text, "\n", `\n`)
}
