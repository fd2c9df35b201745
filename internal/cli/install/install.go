package install

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"termbridge/internal/files/home"
	"termbridge/internal/files/textfile"
)

// An Installer edits one client's config for one user, and tells them what it did.
type Installer struct {
	Client  Client
	User    User
	Dirs    home.Dirs
	Backend string // the one that the server will use
	Request string // something to ask the agent that the server's tools allow
	Out     io.Writer
}

// Install makes the client start termbridge with these arguments.
func (in Installer) Install(args []string) error {
	// All files are read first, so that a bad one leaves everything as it was.
	paths := in.Client.Paths(in.User)
	for _, path := range paths {
		if _, err := in.Client.Read(path); err != nil && !isMissing(err) {
			return leftAlone(err)
		}
	}
	entry, err := in.entry(args, temporary)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := in.add(path, entry); err != nil {
			return err
		}
	}
	in.sayNext(entry)
	return nil
}

func (in Installer) sayNext(entry Entry) {
	program := invocation(in.User, entry.Command)
	in.say("\nNext:\n  1. %s", in.Client.Reload)
	if in.Client.needsTrust {
		in.say("     It starts no server in an untrusted folder, so trust the folder when it asks.")
	}
	in.say("  2. Ask the agent: %q.", in.Request)
	switch in.Backend {
	case "iterm":
		in.say("     When macOS asks whether it may control iTerm, allow it.")
	case "tmux":
		in.say("     It types in the tmux pane that you are in, so start tmux first.")
	default:
		in.say("     To watch it and type beside it, run: %s attach", program)
	}
	doctor := program + " doctor"
	if entry.Setting("backend") != "" {
		doctor += " --backend " + in.Backend
	}
	in.say("  3. If that fails, run: %s", doctor)
}

func (in Installer) add(path string, entry Entry) error {
	var (
		before, after Config
		changes       []field
		backup        string
	)
	err := in.Client.format.edit(path, func(doc document) (err error) {
		before = in.Client.configOf(doc)
		after = before
		entry = in.Client.fit(entry, before.Ours[serverName])
		changes = entry.changes(before.Ours[serverName])
		if len(changes) == 0 {
			return nil
		}
		if err := setAll(doc, changes); err != nil {
			return err
		}
		after = in.Client.configOf(doc)
		backup, err = backUp(path, doc.original())
		return err
	})
	switch old, existed := before.Ours[serverName]; {
	case err != nil:
		return leftAlone(err)
	case len(changes) == 0:
		in.say("termbridge is already in %s's config, which is unchanged: %s", in.Client.Title, path)
	case !existed:
		in.say("Added termbridge to %s: %s", in.Client.Title, path)
	default:
		in.say("Updated termbridge in %s: %s", in.Client.Title, path)
		if slices.ContainsFunc(old.Args, func(arg string) bool { return !slices.Contains(entry.Args, arg) }) {
			in.say("Its arguments were: %s\nThey are replaced; give install again any that you still want.", strings.Join(old.Args, " "))
		}
	}
	in.sayBackup(backup)
	if setting := in.Client.WaitsTooLong(after.Ours[serverName]); setting != "" {
		in.say("\n%s gives up on a call before that --max-wait is over: raise %s in the entry.", in.Client.Title, setting)
	}
	if after.Loose {
		in.say("\nThe file is not plain JSON, so %s may refuse all of it: %s.", in.Client.Title, LooseAdvice)
	}
	for _, name := range slices.Sorted(maps.Keys(before.Ours)) {
		if name != serverName {
			in.say("\nThe entry %q starts termbridge too. Remove it, unless you want both.", name)
		}
	}
	for _, r := range before.Replaced {
		in.say("\n%s", r.Advice(in.Client))
	}
	return nil
}

// Snippet returns the entry as a config of its own, and edits no config. Remarks go to Out.
func (in Installer) Snippet(args []string) ([]byte, error) {
	entry, err := in.entry(args, toolCache)
	if err != nil {
		return nil, err
	}
	doc, err := in.Client.format.parse("the entry", nil)
	if err != nil {
		return nil, err
	}
	err = setAll(doc, in.Client.fit(entry, Entry{}).changes(Entry{}))
	return doc.text(), err
}

// Uninstall takes termbridge's entry out of the client's config.
func (in Installer) Uninstall() error {
	var removedAny bool
	for _, path := range in.Client.Paths(in.User) {
		var removed bool
		var backup string
		var ours map[string]Entry
		err := in.Client.format.edit(path, func(doc document) (err error) {
			ours = in.Client.configOf(doc).Ours
			_, removed = ours[serverName]
			if removed {
				doc.remove()
				backup, err = backUp(path, doc.original())
			}
			return err
		})
		switch {
		case err != nil:
			return leftAlone(err)
		case removed:
			in.say("Removed termbridge from %s: %s", in.Client.Title, path)
			in.sayBackup(backup)
			removedAny = true
		case len(ours) == 0:
			in.say("termbridge is not in %s's config, which is unchanged: %s", in.Client.Title, path)
		}
		for _, name := range slices.Sorted(maps.Keys(ours)) {
			if name != serverName {
				in.say("The entry %q starts termbridge, but install did not write it. Remove it yourself from %s", name, path)
			}
		}
	}
	if removedAny {
		in.say("\nNext: restart %s. Its pty sessions go on until you end them with `termbridge kill --all`.", in.Client.Title)
	}
	return nil
}

// Read returns what one of the client's files says. If there is none, the error is fs.ErrNotExist.
func (c Client) Read(path string) (Config, error) {
	data, err := textfile.ReadBytes(path)
	if err != nil {
		return Config{}, err
	}
	doc, err := c.format.parse(path, data)
	if err != nil {
		return Config{}, err
	}
	return c.configOf(doc), nil
}

// entry names this program, or a copy of it if its lifetime is copyFrom or shorter.
func (in Installer) entry(args []string, copyFrom lifetime) (Entry, error) {
	p, err := findProgram(in.User, in.Dirs)
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Command: p.path, Args: append([]string{}, args...), Env: FolderVariables(in.User)}
	if in.Client.needsType {
		entry.Type = "stdio"
	}
	switch {
	case p.lifetime >= copyFrom:
		copied, err := p.keep()
		if err != nil {
			return Entry{}, err
		}
		entry.Command = p.copy
		if copied {
			in.say("This program is in a folder that may be cleared, so clients will start a copy: %s", p.copy)
		}
	case p.lifetime != lasting:
		in.say("This program is in a folder that may be cleared. Move it before you use this entry; without --print, install keeps a copy.")
	}
	return entry, nil
}

func setAll(doc document, fields []field) error {
	for _, f := range fields {
		if err := doc.set(f); err != nil {
			return err
		}
	}
	return nil
}

func leftAlone(err error) error {
	return fmt.Errorf("%w\nThe file was left as it is. Mend that and run this again, or edit it yourself: install --print shows the entry", err)
}

func (in Installer) say(format string, args ...any) {
	_, _ = fmt.Fprintf(in.Out, format+"\n", args...) // the edit stands whether or not anyone reads of it
}

func (in Installer) sayBackup(backup string) {
	if backup != "" {
		in.say("The file as it was: %s", backup)
	}
}
