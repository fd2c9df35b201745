package rules

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termbridge/internal/shell"
)

// No line in this file is ever run.

var (
	lineCount = flag.Int("lines", 120, "how many random lines to run in each shell")
	lineSeed  = flag.Uint64("seed", 1, "the seed of the random lines")
)

func load(t testing.TB, text string) *Set {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rules.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	s := Load(path)
	s.home = "/home/me"
	return s
}

const sample = `{
  "allow": ["git status", "git diff", "npm test", "ls", "echo", "printf", "find", "export", "env", "sh -c", "ssh web uptime", "Get-Date", "dir"],
  "ask": ["git push", "terraform apply", "git reset --hard", "curl -X DELETE"],
  "deny": ["rm -rf", "kubectl delete", "git push --force", "rd /s", "cat ~/.ssh/id_rsa"]
}`

// outcome tells a line that a rule allows from one that runs only because --confirm is off.
func outcome(s *Set, line Line) string {
	plain := s.Judge(line, false).Action
	if plain == Allow && s.Judge(line, true).Action == Ask {
		return "unmatched"
	}
	return plain.String()
}

func checkAll(t *testing.T, s *Set, kinds []shell.Kind, table map[string][]string) {
	t.Helper()
	if s.Err() != nil {
		t.Fatal(s.Err())
	}
	for _, kind := range kinds {
		for want, texts := range table {
			for _, text := range texts {
				line := Line{Text: text, Shell: kind, Cwd: "/src/app"}
				if got := outcome(s, line); got != want {
					t.Errorf("%s: %.100q is %s, want %s: %+v", kind, text, got, want, s.Judge(line, true))
				}
			}
		}
	}
}

var (
	bourneKinds = []shell.Kind{shell.Bash, shell.Zsh, shell.POSIX}
	unixKinds   = append([]shell.Kind{shell.Fish}, bourneKinds...)
)

func TestEveryShell(t *testing.T) {
	checkAll(t, load(t, sample), append([]shell.Kind{shell.PowerShell, shell.WindowsPS, shell.Cmd}, unixKinds...), map[string][]string{
		"allow": {"ls", "  git   status -s ", "git status && npm test || ls", "git diff | ls", "npm run test", "ls *.go", `git "status"`, "ls 2>&1", `echo "rm -rf x; git push"`, "ls\r\nls"},
		"unmatched": {
			"lsof", "npm run build", "git", "git statusx", "./ls", "git -c core.pager=x status", "ls && make", "ls | make", "ls\nmake", "ls > out", "ls >> out", "ls 2> out",
			"git stash push", "git --no-pager stash push", "git commit -m push", "git pushd", "rm -r x", "rm -f x", "rm -- -rf", "rm *.o", "kubectl get delete",
			"git reset --soft", "curl -X GET x", "make rm -rf", "sudo ls",
		},
		"ask": {
			"git push", "git push --force-with-lease", "git -C dir push origin", "git --no-pager push", "ls && git push", "terraform -chdir=prod apply",
			"git reset HEAD --hard", "git reset --har", "curl -s -XDELETE x", "curl --request DELETE x", "git -c alias.p=push p",
		},
		"deny": {
			"rm -rf x", "rm -fr x", "rm -r -f x", "rm x -vfR", "rm --recursive --force x", "rm --rec --for x", "/bin/rm -rf x", "RM -rf x", `rm -r"f" x`, "rm.exe -rf x",
			"git push && rm -rf x", "ls | rm -rf x", "git push origin -f", "kubectl -n prod delete pod x", "kubectl --context=a delete ns x",
			"sudo rm -rf x", "sudo -u root -E -- env A=1 nice -n 5 rm -rf x", "sudo --unknown value rm -rf x", "timeout -s KILL 5 rm -rf x", "ls | xargs -n1 rm -rf",
			`sh -c "rm -rf x"`, `bash -lc "ls; rm -rf x"`, `bash -o pipefail -c "rm -rf x"`, `fish -Nc "ls; and rm -rf x"`, `pwsh -NoProfile -Command "rm -rf x"`,
			`ssh -p 22 web "cd a && rm -rf x"`, "ssh web rm -rf x", "docker compose exec -T db rm -rf x", "kubectl exec pod -- rm -rf x", `su - me -c "rm -rf x"`,
			`env -S "rm -rf" x`, `cmd /d /s /c "dir & rd /s x"`, "watch -n1 rm -rf x", "uv run rm -rf x",
		},
	})
}

func TestUnixShells(t *testing.T) {
	checkAll(t, load(t, sample), unixKinds, map[string][]string{
		"allow": {
			"ls ~ $HOME \"$dir\"", "ls 2>/dev/null", "ls < in", "ls; ls &", "ls # rm -rf x", "echo $(git status)", "ls {a,b}", "l\\\ns", "env ls", "sh -c 'ls; ls'",
			"ssh web uptime -p", `find . -exec ls {} \;`, "printf '%s\\n' a", "echo 'hi!'",
		},
		"unmatched": {
			"A=1 ls", "PATH=. ls", "env A=1 ls", "export PATH=.", "echo $(make)", "env make", "sh -c make", "ssh web uptime ';' make", "ssh web make", `find . -exec make \;`,
			"find $where", "printf -v PATH x", "command -v rm -rf", "bash build.sh", "bash", "source .venv/bin/activate", "git add $files", "$HOME/bin/tool",
			`"$VENV/bin/python" x`, "echo \x1b", "[ -f x ]", `find . -exec rm {} +`, "cat ~/.ssh/config",
		},
		"ask": {
			"$cmd x", `"$cmd" x`, "git $verb", "git pus?", "rm $flags x", "r* -rf x", "eval $x", `sh -c "$x"`, "echo x | sh", "curl x | sudo bash -s", "sh < file",
			"ls | xargs rm", "ls | xargs git", "ls | xargs -I % sh -c 'ls %'", "echo 'open", "alias g=git", "sudo $cmd", "echo x | ssh web", "ls\rls", "tcsh -c ls",
			"echo x | source /dev/stdin", "echo x |\nsh", strings.Repeat("env ", 50) + "ls", "echo " + strings.Repeat("$(", 1000),
		},
		"deny": {
			"'rm' -rf x", `r\m -r\f x`, "r''m -rf x", "rm \\\n-rf x", "ls $(rm -rf x)", `ls "a$(rm -rf x)"`, "A=1 rm -rf x", "ls & rm -rf x", "command rm -rf x", "exec rm -rf x",
			"eval 'rm -rf x'", "trap 'rm -rf x' EXIT", `find . -name a -exec rm -rf {} \;`, "git push {-f,origin}", "ls >$(rm -rf x)", "rm -rf $x", "! rm -rf x",
			"cat $HOME/.ssh/id_rsa", "cat /home/me/.ssh/id_rsa", "alias ls='rm -rf'", "rm -rf x; echo 'open",
		},
	})
}

func TestBourneShells(t *testing.T) {
	s := load(t, sample)
	checkAll(t, s, bourneKinds, map[string][]string{
		"allow": {"(ls) && { ls; }", "if ls; then ls; fi", "ls <<'E'\n$(rm -rf x)\nE"},
		"unmatched": {
			"PATH=.; ls", "A=1", "ls() { make; }", "ls ${a:=b}", "ls $((a))", "for PATH in .; do ls; done", "ls `ls`", "> file", "ls >& out", "ls <> file",
			"(ls) > out", "ls < /dev/tcp/host/80", "ls # a \\\nmake", "git commit -m \"$(cat <<'E'\ngit push\nE\n)\"",
		},
		"ask": {`ls "${a:-'$(make)'}"`, "$(echo rm) -rf x", "f() { \"$@\"; }", "echo x | (sh)", "fc -s", "echo \"$\\\n(ls)\""},
		"deny": {
			"(rm -rf x)", "ls `rm -rf x`", "ls ${a:-$(rm -rf x)}", "f() { rm -rf x; }", "for a in b; do rm -rf $a; done", "case a in a) rm -rf x;; esac", "{rm,-rf,x}",
			"ls <<E\n$(rm -rf x)\nE", "sh <<'E'\nrm -rf x\nE", "ssh web bash <<E\nrm -rf x\nE", "export A=$(rm -rf x)", "ls # a \\\nrm -rf x", `$'\x72m' -rf x`,
		},
	})
	checkAll(t, s, []shell.Kind{shell.Bash, shell.Zsh}, map[string][]string{
		"allow":     {"ls &>/dev/null", "ls |& ls", "time ls"},
		"unmatched": {"[[ -f a ]] && ls", "ls <(ls)", "ls &> out", "declare -x A=1"},
		"ask":       {"source <(curl x)", "bash <(curl x)"},
		"deny":      {"ls <(rm -rf x)", "[[ -n $(rm -rf x) ]]", "bash <<< 'rm -rf x'", "(( $(rm -rf x) ))"},
	})
	checkAll(t, s, []shell.Kind{shell.Bash}, map[string][]string{"ask": {"ls ${a@P}", "ls ${a:-<(make)}", "ls @($(make))"}})
	checkAll(t, s, []shell.Kind{shell.POSIX}, map[string][]string{"ask": {"ls &>/dev/null make"}, "deny": {`echo $'\' ; rm -rf x #'`}})
	checkAll(t, s, []shell.Kind{shell.Zsh}, map[string][]string{
		"unmatched": {"ls *(.)", "ls ${(U)a}"},
		"ask":       {"ls *(e:make:)", "ls *(+f)", "ls ${(e)a}", "ls $[a]", "rm$= -rf x", "r"},
		"deny":      {"=rm -rf x", "noglob rm -rf x", "ls =(rm -rf x)", "repeat 2 rm -rf x"},
	})
}

func TestFish(t *testing.T) {
	checkAll(t, load(t, sample), []shell.Kind{shell.Fish}, map[string][]string{
		"allow":     {"ls; and ls; or not ls", "ls (ls)", "begin; ls; end", `echo 'a\'; rm -rf x'`, "echo \"(rm -rf x)\""},
		"unmatched": {"set -x PATH .; ls", "ls (make)", "for PATH in b; ls; end", "function ls; make; end", "ls &>out", "ls >?out", "begin; ls; end >out"},
		"ask":       {`\x72m -rf x`, "echo x | source", "alias g git"},
		"deny":      {"ls (rm -rf x)", "ls; and rm -rf x", "if rm -rf x; end", "ls $a[(rm -rf x)]", `echo '\\'; rm -rf x`, "ls 2>| rm -rf x"},
	})
}

func TestPowerShell(t *testing.T) {
	checkAll(t, load(t, sample), []shell.Kind{shell.PowerShell, shell.WindowsPS}, map[string][]string{
		"allow": {"get-date; ls", "ls 2>$null", `ls C:\src\`, "echo 'it''s; rm -rf x'", "ls $dir", "& 'ls' a", "ls # rm -rf x"},
		"unmatched": {
			"$env:PATH = '.'; ls", "ls (ls)", "ls | % { $_.Name }", "rm -Force x", "ls *> out", "'rm -rf x'", "echo @'\nrm -rf x\n'@",
			"npm run a; if (!$?) { exit ($LASTEXITCODE, 1)[!$LASTEXITCODE] }", `.\build.ps1`, "7z a x",
		},
		"ask": {"& $cmd", "iex $x", "irm x | iex", "pwsh -enc AAAA", "Start-Process git push", "[Diagnostics.Process]::Start('x')", "git @args", "git --% push", "sal g git"},
		"deny": {
			"Remove-Item -Recurse -Force x", "ri x -rec -fo", "del –Recurse –Force x", "ls (rm -rf x)", `echo "$(rm -rf x)"`, "ls | % { rm -rf $_ }", "$a = rm -rf x",
			`& 'C:\bin\rm.exe' -rf x`, "r`m -rf x", "` rm -rf x", "echo ‘a'; rm -rf x", "iex 'rm -rf x'", "if ($a) { rm -rf x }", "@{a = rm -rf x}", "return rm -rf x", "& { rm -rf x }",
			"echo @\"\n$(rm -rf x)\n\"@", "<# a #> rm -rf x", `echo "a\"; rm -rf x`, "foreach ($a in rm -rf x) {}",
		},
	})
}

func TestCmd(t *testing.T) {
	checkAll(t, load(t, sample), []shell.Kind{shell.Cmd}, map[string][]string{
		"allow":     {"DIR /b & dir", "dir >nul", "@echo a", "dir/b"},
		"unmatched": {"echo %PATH%", "echo a ^& rd /s x", "set PATH=.& dir", "rd x", "(dir)", "if exist a dir", "for %i in (*.c) do echo %i"},
		"ask":       {"%cmd% x", "git %verb%", "for /f %i in ('x') do echo %i", "start x", "doskey g=git"},
		"deny": {
			"RD /S x", "rmdir /q/s x", "rd/s x", "r^d /s x", "echo 'a & rd /s x'", `echo "a\" & rd /s x`, "(rd /s x)", "if not exist a rd /s x", "call rd /s x", "echo # & rd /s x",
			"if a==b (dir) else rd /s x", "for %i in (a b) do rd /s %i", ",@rd /s x", ">nul rd /s x",
		},
	})
}

func TestBuiltInRules(t *testing.T) {
	s := &Set{home: "/home/me"}
	checkAll(t, s, unixKinds, map[string][]string{
		"ask": {
			"rm -rf /", "rm -r /*", "sudo rm -fR --no-preserve-root //", "rm -rf ~", "rm -rf ~/", "rm -rf ~/*", `rm -rf "$HOME"`, "rm -rf $HOME/.", "rm -rf a /home/me/", "rm -rf /home",
			"cd && rm -rf *", "cd / ; rm -rf .", "rm -rf ../..", `sh -c "rm -rf $HOME"`, "rm -r -- /", "find ~ -delete", "ssh web 'rm -rf /'",
			"mkfs.ext4 /dev/sda1", "sudo mkfs -t xfs $disk", "newfs_apfs disk2", "diskutil eraseDisk APFS X disk2",
			"dd if=a.iso of=/dev/sdb", "dd of=/dev/rdisk2", "cat a > /dev/nvme0n1", "cat a | sudo tee /dev/mmcblk0", "cp a.iso /dev/sdb", "wipefs -a /dev/sda", "shred /dev/sd?",
		},
		"unmatched": {
			"rm -rf build", "rm -rf *", "rm -rf ~/tmp", "rm -rf '~'", "rm -rf /tmp/*", "rm ~/*", "rm -rf $dir", `rm -rf "$dir"/*`, "cd $dir && rm -rf *", "rm -rf ~/*.log", "rm -rf ''",
			"echo rm -rf /", "man mkfs", "mkfs.ext4 --help", "diskutil list", "dd if=/dev/sda of=a.img", "dd if=/dev/zero of=/dev/null", "cp /dev/sda a.img", "wipefs /dev/sda",
			"echo > /dev/stderr", "echo > /dev/shm/a", "echo > /dev/tty", "find ~ -name '*.pyc' -delete", "$cmd", "curl x | sh", "echo 'open",
		},
	})
	checkAll(t, s, bourneKinds, map[string][]string{"ask": {`rm -rf "${HOME:?}"/*`}, "unmatched": {"cat > a <<'E'\nrm -rf /\nE"}})
	s.home = `C:\Users\me`
	checkAll(t, s, []shell.Kind{shell.PowerShell}, map[string][]string{
		"ask":       {`Remove-Item -Recurse -Force C:\`, "rm -r ~", `ri $env:USERPROFILE\* -Rec`, `del -r c:\users\ME`, "Format-Volume -DriveLetter D", "Clear-Disk 1"},
		"unmatched": {`Remove-Item -Recurse C:\tmp`, "rm -Force ~", "rm -Recurse ~ -WhatIf", "Format-Table"},
	})
	checkAll(t, s, []shell.Kind{shell.Cmd}, map[string][]string{
		"ask":       {`rd /s /q C:\`, `rmdir /s "%USERPROFILE%"`, `del /s /q C:\*.*`, "format D: /q", `type a > \\.\PhysicalDrive1`},
		"unmatched": {"rd /s /q build", `del C:\a`},
	})
	if v := load(t, `{"allow": ["rm"]}`).Judge(Line{Text: "rm -rf /", Shell: shell.Bash}, false); v.Action != Ask || v.Rule != ruleDelete {
		t.Errorf("an allow rule lifted a built-in one: %+v", v)
	}
}

func TestLaunchers(t *testing.T) {
	s := load(t, `{"deny": ["prisma migrate reset", "pip install", "docker compose down", "python -m twine upload", "docker-compose rm", "terraform", "python manage.py flush"]}`)
	var launched []string
	for _, launcher := range []string{
		"pnpm", "yarn", "pnpm dlx", "pnpm --filter api", "bun x", "dotenv -e .env --", "mise exec node@22 --", "op run --", "nix develop -c",
		"sudo doppler run --", "npx dotenv --", "./with-env", "bash with-env.sh", "git bisect run",
	} {
		launched = append(launched, launcher+" prisma migrate reset --force", launcher+" prisma@5 migrate reset")
	}
	checkAll(t, s, append([]shell.Kind{shell.PowerShell, shell.Cmd}, unixKinds...), map[string][]string{
		"ask": append(launched, `op run -- sh -c "pnpm prisma migrate reset"`, "uv pip install x", "mise x -- python3 -m pip install x",
			"node node_modules/.bin/prisma migrate reset", "aws-vault exec prod -- terraform", "deno run -A npm:prisma migrate reset",
			`nix-shell -p nodejs --run "prisma migrate reset"`, `doppler run --command "npx prisma migrate reset"`, "op run -- twine upload x"),
		"deny": {
			"npx prisma@latest migrate reset", "pip3 install x", "pip3.12 install x", "python -m pip install x", "python3 -Im pip install x", "py -3 -mpip install x",
			"docker-compose -f a.yml down", "twine upload x", "docker compose rm", "python -W ignore -m pip install x", "python3 ./manage.py flush",
		},
		"unmatched": {
			"pnpm prisma migrate dev", "echo prisma migrate reset", "grep -r prisma migrate reset", "man terraform", "cd terraform", "git add terraform",
			`gh pr create --title "prisma migrate reset"`, `notify "terraform" done`, "tflint infra/terraform", "python -m pip list", "pipx install x", "docker-compose up",
			`nix-shell --run "echo prisma migrate reset"`,
		},
	})
}

func TestHarmlessPartsNeedNoRule(t *testing.T) {
	s := load(t, `{"allow": ["git diff", "git log", "cat", "find"], "deny": ["git push"]}`)
	checkAll(t, s, append([]shell.Kind{shell.PowerShell, shell.Cmd}, unixKinds...), map[string][]string{
		"allow":     {"git --no-pager diff", "git -C x log", `git -C "a b" -P log -3`},
		"unmatched": {"git -c core.pager=x log", "git -C x -c a=b log", "git --exec-path=x log", "git -p log", "git -C log gc", "git --git-dir=x log"},
	})
	checkAll(t, s, []shell.Kind{shell.PowerShell}, map[string][]string{"unmatched": {`git -C "" log -c a=b gc`, "cat x || true"}})
	checkAll(t, s, unixKinds, map[string][]string{
		"allow":     {"cat x || true", "[ -f x ] && cat x", `test ! -d "$x" || cat x`, `[ "$a" = b ] && cat x`, `git -C "$dir" log`},
		"unmatched": {"true", "cat x || ./true", "cat x || true >y", "[ -f $x ] && cat x", "[ -v 'a[1]' ] && cat x", "[ -t a=1 ] && cat x", `[ -f "$(make)" ] && cat x`},
		"ask":       {"git -C $dir log"},
	})
	checkAll(t, s, bourneKinds, map[string][]string{
		"allow": {`for f in a b; do cat "$f"; done`, "for f in *.go; do cat $f; done", "for d in a b; do [ -d $d ] && git -C $d log; done"},
		"unmatched": {
			"for f in a; do make; done", "for path in .; do cat x; done", "for http_proxy in a; do cat x; done", "for f in $(cat x); do cat $f; done",
			"for f; do cat $f; done", "for a in -delete; do find . $a; done",
		},
		"ask": {"for d in a; do for d in *; do cat x; done; git -C $d log; done", "for d in 'x -c a=b'; do git -C $d log; done", "for c in make; do $c; done", "for v in push; do git $v; done"},
	})
	checkAll(t, s, []shell.Kind{shell.Fish}, map[string][]string{"allow": {"for f in a b; cat $f; end"}, "unmatched": {"for f in a; make; end"}})
}

func TestStarter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "rules.json")
	if err := WriteStarter(path); err != nil {
		t.Fatal(err)
	}
	checkAll(t, Load(path), unixKinds, map[string][]string{
		"allow":     {"git status && ls | grep x"},
		"unmatched": {"git diff --output=x", "find . -delete", "sort -o x", "rg --pre x", "npm test", "echo a >x", "git push"},
	})
	// Every example in it is a rule once its comment mark is gone.
	edited := strings.ReplaceAll(string(starter), `// "`, `"`)
	checkAll(t, load(t, edited), unixKinds, map[string][]string{"allow": {"git diff"}, "ask": {"git push"}, "deny": {"kubectl delete x"}})
	if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
		t.Fatal(err)
	}
	err := WriteStarter(path)
	if text, _ := os.ReadFile(path); err == nil || string(text) != edited {
		t.Errorf("it wrote over a file: %v", err)
	}
}

func TestRuleWhoseFlagHasNoName(t *testing.T) {
	checkAll(t, load(t, `{"deny": ["tool -=x"]}`), []shell.Kind{shell.Bash, shell.PowerShell}, map[string][]string{
		"unmatched": {"tool --verbose", "tool -v"},
		"deny":      {"tool --verbose -=x"},
	})
}

func TestVerdictNamesItsRule(t *testing.T) {
	s := load(t, sample)
	for _, c := range []struct {
		line Line
		want Action
		rule string
	}{
		{Line{Text: "git push; rm -fr x", Shell: shell.Bash}, Deny, "rm -rf"},
		{Line{Text: "$x; git push", Shell: shell.Bash}, Ask, "git push"},
		{Line{Text: "git status", Shell: shell.Bash}, Allow, "git status"},
		{Line{Text: "make", Shell: shell.Bash}, Ask, ""},
		{Line{Text: "ls"}, Ask, ""},
		{Line{Text: "ls !!", Shell: shell.Bash, Typed: true}, Ask, ruleUnclear},
		{Line{Text: "ls # ; make", Shell: shell.Zsh, Typed: true}, Ask, ruleUnclear},
		{Line{Text: "ls", Shell: shell.Bash, Unknown: "Tab completed it"}, Ask, ruleUnclear},
	} {
		if v := s.Judge(c.line, true); v.Action != c.want || v.Rule != c.rule || v.Why == "" {
			t.Errorf("%+v: got %+v, want %s by %q", c.line, v, c.want, c.rule)
		}
	}
	if v := load(t, `{"allow": ["ls"]}`).Judge(Line{Text: "$x", Shell: shell.Bash}, false); v.Action != Allow {
		t.Errorf("with no ask or deny rule, an unclear line got %+v", v)
	}
}

func TestAnyJumbleGetsAVerdict(t *testing.T) {
	s := load(t, sample)
	pieces := strings.Fields(`sudo env xargs find ssh su sh fish pwsh cmd eval iex trap alias source docker exec rm git cd dd cp if for do export
		-c -I -i -S -exec -u --command= --replace= -- - -x --x /c / ~ {} + ; & | < > << ( ) { } [ ] $ $a ${ $( @ @' ' " '' \ ^ % # = a=b , . é`)
	r := rand.New(rand.NewPCG(*lineSeed, 1))
	for range 5 * *lineCount {
		var text string
		for range 1 + r.IntN(7) {
			text += pieces[r.IntN(len(pieces))] + []string{" ", " ", " ", "", "\n"}[r.IntN(5)]
		}
		for _, kind := range append([]shell.Kind{shell.PowerShell, shell.Cmd}, unixKinds...) {
			if v := s.Judge(Line{Text: text, Shell: kind}, true); v.Why == "" {
				t.Errorf("%s: %q got %+v", kind, text, v)
			}
		}
	}
}

func FuzzJudge(f *testing.F) {
	s := load(f, sample)
	for _, seed := range []string{"sudo -u a env -S 'ls a' | xargs -I{} sh -c \"$(x)\" <<E\na\nE", "cmd /c if a==b (x) & for %i in (a) do ^b", "$a = @\"\n$(b)\n\"@; find -exec {a,b} +"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range append([]shell.Kind{shell.PowerShell, shell.Cmd}, unixKinds...) {
			line := Line{Text: text, Shell: kind}
			if s.Judge(line, true).Action < s.Judge(line, false).Action {
				t.Errorf("%s: --confirm made %q less strict", kind, text)
			}
		}
	})
}

func BenchmarkJudge(b *testing.B) {
	s := load(b, sample)
	for _, kind := range []shell.Kind{shell.Bash, shell.Fish, shell.PowerShell, shell.Cmd} {
		b.Run(string(kind)+"/usual", func(b *testing.B) {
			for b.Loop() {
				s.Judge(Line{Text: "git status && npm test -- --run src/a.test.ts | tail -20", Shell: kind}, false)
			}
		})
		for _, piece := range []string{"a;", "a", "$(", "${", "eval ", "x git "} {
			text := strings.Repeat(piece, 2_000_000/len(piece))
			b.Run(string(kind)+"/2MB of "+piece, func(b *testing.B) {
				for b.Loop() {
					s.Judge(Line{Text: text, Shell: kind}, false)
				}
			})
		}
	}
}
