package history

import (
	"slices"
	"strings"
	"testing"

	"termbridge/internal/core/ledger"
	"termbridge/internal/shell"
)

// entriesOf reads a list of commands: " " is one that is not kept, "&" ends one that still runs,
// "+" one that was typed again and given up, and "@" starts the token of one of the agent's.
func entriesOf(commands []string) (entries []ledger.Entry) {
	for _, text := range commands {
		if token, agents := strings.CutPrefix(text, "@"); agents {
			r := &ledger.Record{}
			r.Token = token
			entries = append(entries, ledger.Entry{Agent: r})
			continue
		}
		line := &shell.UserLine{Text: strings.TrimRight(text, " &+"), Phase: shell.Ended, Retyped: strings.Count(text, "+")}
		if strings.HasSuffix(text, "&") {
			line.Phase = shell.Running
		}
		entries = append(entries, ledger.Entry{Text: line.Text, User: line})
	}
	return entries
}

func TestOutputIsFoundInATerminalsText(t *testing.T) {
	const gone = "(gone)"
	pad, row := strings.Repeat(" ", 77), strings.Repeat("x", 80)
	for _, c := range []struct {
		name, text string
		commands   []string // the first is asked for, unless another starts with "?"
		want       string   // with "…" first if its start has gone
	}{
		{"the last", "$ ls|a|$ make|boom|$", []string{"make"}, "boom\n"},
		{"an earlier run of the same", "$ make|one|$ make|two|$", []string{"make", "make"}, "one\n"},
		{"no output", "$ make|one|$ make|$", []string{"make"}, ""},
		{"named in its own output", "% foo|zsh: command not found: foo|%", []string{"foo"}, "zsh: command not found: foo\n"},
		{"npm's own lines", "me@box:~$ npm test|> npm test|> jest|FAIL|me@box:~$", []string{"npm test"}, "> npm test\n> jest\nFAIL\n"},
		{"yarn's own lines", "$ yarn test|$ jest|FAIL|$", []string{"yarn test"}, "$ jest\nFAIL\n"},
		{"typed again, not entered", "$ make|boom|$ make", []string{"make"}, "boom\n"},
		{"empty and given-up lines", "$ make|boom|$|$ rm^C|$", []string{"make"}, "boom\n"},
		{"given up in zsh", "% make|one|% make|two|% make|%", []string{"make+"}, "two\n"},
		{"before a line that is not kept", "$ make|boom|$  echo secret|secret|$", []string{"make", " "}, "boom\n"},
		{"the same text, not kept", "$ make|boom|$  make|secret|$", []string{"make", " "}, "boom\n"},
		{"before one of the agent's", "$ make|boom|$ {|make|}|▸ a3f1|x||✓ 0 · 0.0s · a3f1|$", []string{"make", "@a3f1"}, "boom\n"},
		{"another folder", "me@box:~/a$ make|boom|me@box:~/a$ cd /tmp|me@box:/tmp$", []string{"make", "cd /tmp"}, "boom\n"},
		{"macOS", "me@Mac app % make|50% done|me@Mac app %", []string{"make"}, "50% done\n"},
		{"Oh My Zsh", "➜  app git:(main) make|boom|➜  app git:(main) ✗", []string{"make"}, "boom\n"},
		{"starship", "|app on main|❯ ls|a||app on main|❯ make|boom||app on main took 3s|❯", []string{"make"}, "boom\n"},
		{"starship in another folder", "|~|❯ cd app||app on main|❯ make|boom||app on main took 3s|❯", []string{"cd app", "?make"}, "boom\n"},
		{"an arrow alone", "❯ npm i||added 3|❯ npm i||up to date|❯", []string{"npm i"}, "\nup to date\n"},
		{"a prompt at the right", "~> make          12:00|boom|~>               12:01", []string{"make"}, "boom\n"},
		{"a prompt without a sign", "box make|boom|box", []string{"make"}, "boom\n"},
		{"a prompt without a space", "box>make|boom|box>", []string{"make"}, "boom\n"},
		{"PowerShell", "PS /src> make|boom|PS /src>", []string{"make"}, "boom\n"},
		{"two runs that end alike", "$ pwd|/src|$ pwd|/src|$", []string{"pwd"}, "/src\n"},
		{"no final newline", "me@box:~$ printf abc|abcme@box:~$", []string{"printf abc"}, "abc"},
		{"no final newline, then Enter", "me@box:~$ printf abc|abcme@box:~$|me@box:~$", []string{"printf abc"}, "abc"},
		{"no final newline in zsh", "me@Mac ~ % printf abc|abc%" + strings.Repeat(" ", 76) + "me@Mac ~ % ls|me@Mac ~ %", []string{"printf abc", "ls"}, "abc\n"},
		{"no final newline, padded by the hook", "$ printf abc|abc" + pad + "$ ls|a|$", []string{"printf abc", "ls"}, "abc\n"},
		{"padded before the last prompt", "$ printf abc|abc" + pad + "$", []string{"printf abc"}, "abc\n"},
		{"padded before one that runs", "$ printf abc|abc" + pad + "$ serve|up", []string{"printf abc", "?serve&"}, "up\n"},
		{"padded behind a percentage", "$ cov|100%" + pad + "$", []string{"cov"}, "100%\n"},
		{"padded behind columns", "$ row|a" + pad[:50] + "b" + pad[:28] + "$ ls  -l|a|$", []string{"row", "ls  -l"}, "a" + pad[:50] + "b\n"},
		{"no final newline in fish", "~> printf abc|abc⏎" + pad + "~> ls|a|~>", []string{"printf abc", "ls"}, "abc\n"},
		{"a full row", "% a|" + row + "% b|" + row + row + "%", []string{"a", "b"}, row + "\n"},
		{"two full rows", "% a|" + row + "% b|" + row + row + "%", []string{"a", "?b"}, row + row + "\n"},
		{"a mark in the last column", "~> a|" + row[1:] + "⏎~>", []string{"a"}, row[1:] + "\n"},
		{"the same in tmux", "~> printf abc|abc⏎|~>", []string{"printf abc"}, "abc\n"},
		{"a table of prices", "$ bill|total" + pad + "$ 5|$", []string{"bill"}, "total" + pad + "$ 5\n"},
		{"a table", "$ df|/dev/a   40%   /mnt/a $ b|$", []string{"df"}, "/dev/a   40%   /mnt/a $ b\n"},
		{"several lines", "$ for i in 1; do|> echo $i|> done|1|$", []string{"for i in 1; do\necho $i\ndone"}, "1\n"},
		{"still running", "me@box:~$ serve|listening", []string{"serve&"}, "listening\n"},
		{"a flood", "998|999|$", []string{"seq 999"}, "…998\n999\n"},
		{"before a flood", "998|999|$", []string{"ls", "seq 999"}, gone},
		{"cleared", "$", []string{"make"}, gone},
		{"cleared before a second run", "$ make|two|$", []string{"make", "make"}, gone},
		{"its line was not recognised", "$ ls|a|$ fc -s m|make|boom|$", []string{"make"}, gone},
		{"before one that was not", "$ ls|a|$ fc -s m|make|boom|$", []string{"ls", "make"}, "a\n"},
		{"before one that was not, and ran earlier", "$ make|old|$ ls|a|$ fc -s m|make|new|$", []string{"make", "ls", "make"}, "old\n"},
		{"before a screen that was wiped", "$ make|old|junk|$", []string{"make", "clear"}, gone},
		{"wiped, with an earlier run above", "$ make|old|$ ls|a|$", []string{"make", "ls", "pwd", "?make", "clear"}, gone},
		{"not recognised, with an earlier run above", "$ make|old|$ ls|a|$ fc -s m|make|new|$", []string{"make", "ls", "?make"}, gone},
		{"history expansion", "$ ls|a|$ sudo !!|sudo ls|b|$", []string{"sudo ls"}, "b\n"},
		{"quick substitution", "% ^a^b|cat b|text|%", []string{"cat b"}, "text\n"},
		{"before history expansion", "$ make|one|$ !!|make|two|$", []string{"make", "make"}, "one\n"},
		{"a loop that bash has joined", "$ for i in 1|> do|>   echo $i|> done|1|$", []string{"for i in 1; do   echo $i; done"}, "1\n"},
		{"a loop in zsh", "% for i in 1|for> echo $i|1|%", []string{"for i in 1\necho $i"}, "1\n"},
		{"a continuation prompt of one's own", "$ echo 'a|more: b'|a|b|$", []string{"echo 'a\nb'"}, "a\nb\n"},
		{"a continued line", `$ \ls \|> -l|a|$`, []string{`\ls -l`}, "a\n"},
		{"a here-document of tags", "$ cat <<E|> <p>|> <b>|> E|<p>|<b>|$", []string{"cat <<E\n<p>\n<b>\nE"}, "<p>\n<b>\n"},
		{"a line that the editor broke", "% echo aaa bb|b ccc|aaa bbb ccc|%", []string{"echo aaa bbb ccc"}, "aaa bbb ccc\n"},
		{"a command that fills its row", "$ " + row[2:] + "  out|$", []string{row[2:]}, "  out\n"},
		{"the same with more typed", "$ " + row[2:] + "a|$ " + row[2:] + " -v|b|$", []string{row[2:], "?" + row[2:] + " -v"}, "b\n"},
		{"one moved below its prompt", "me@box ~>|echo aaa bb|b|aaa bbb|me@box ~>", []string{"echo aaa bbb"}, "aaa bbb\n"},
	} {
		asked := max(slices.IndexFunc(c.commands, func(text string) bool { return text[0] == '?' }), 0)
		c.commands[asked] = strings.TrimPrefix(c.commands[asked], "?")
		entries := entriesOf(c.commands)
		newest := entries[len(entries)-1].User
		kind := shell.Zsh
		if strings.HasPrefix(c.name, "padded") {
			kind = shell.Bash
		}
		s := newScrollback(strings.Split(c.text, "|"), terminalSetup{kind, 80, entries}, newest == nil || newest.Phase != shell.Running)
		got := gone
		if found, ok := s.find(entries, asked); ok && found.cut {
			got = "…" + s.text(found)
		} else if ok {
			got = s.text(found)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAPromptThatIsNotDrawnYetIsNoticed(t *testing.T) {
	for text, want := range map[string]bool{
		"$ make|boom|$": true, "$ make|boom|$ gi": true, "box:make|boom|box:": true,
		"$ make|boom": false, "$ make|one|$ make": false, "$ make|ok|ok": false,
	} {
		if got := newScrollback(strings.Split(text, "|"), terminalSetup{}, true).endsInPrompt("make"); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestLastCommandIsFoundWithoutAHook(t *testing.T) {
	for _, c := range []struct {
		text     string
		atPrompt bool
		want     string // its line
	}{
		{"$ ls|a|$ make|boom|$|$", true, "$ make"},
		{"me@box:~$ cd a|me@box:~/a$ npm test|> jest|$ not a prompt|me@box:~/a$ gi", true, "me@box:~/a$ npm test"},
		{"% make|100% done|% ls^C|%", true, "% make"},
		{"$ yarn test|yarn run v1.22.22|$ jest|FAIL|$", true, "$ yarn test"},
		{"app on main|❯ make|boom|app on main|❯", true, "❯ make"},
		{"me@Mac app % npm start|> serve|50% built|a -> b", false, "me@Mac app % npm start"},
		{"998|999|$", true, ""},
	} {
		s := newScrollback(strings.Split(c.text, "|"), terminalSetup{}, c.atPrompt)
		got := ""
		if at, ok := s.last(); ok {
			got = s.lines[at]
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}
