package install

import "testing"

func TestTOMLInEverySpelling(t *testing.T) {
	t.Parallel()
	entry := Entry{Command: `C:\it's`, Args: []string{"-x"}, Env: map[string]string{"A": "1"}}
	const command = `command = "C:\\it's"`
	for name, c := range map[string]struct{ before, installed, removed string }{
		"no final line end": {
			"a = 1",
			"a = 1\n\n[mcp_servers.termbridge]\n" + command + "\nargs = ['-x']\nenv.A = '1'\n",
			"a = 1\n",
		},
		"headers": {
			"[ mcp_servers . \"termbridge\" ] # ours\ncommand = 'old' # why\nargs = [\n 'a', # b\n]\n\n# next\n[x]\nargs = 1\n\n[mcp_servers.termbridge.env]\nB = '2'\n",
			"[ mcp_servers . \"termbridge\" ] # ours\n" + command + " # why\nargs = ['-x']\n\n# next\n[x]\nargs = 1\n\n[mcp_servers.termbridge.env]\nB = '2'\nA = '1'\n",
			"\n# next\n[x]\nargs = 1\n",
		},
		"only a subtable": {
			"[mcp_servers.termbridge.env]\nA = '0'\n",
			"[mcp_servers.termbridge.env]\nA = '1'\n\n[mcp_servers.termbridge]\n" + command + "\nargs = ['-x']\n",
			"",
		},
		"dotted keys": {
			"[mcp_servers]\ntermbridge.command = 'old'\nother.command = 'x'\n",
			"[mcp_servers]\ntermbridge." + command + "\ntermbridge.args = ['-x']\ntermbridge.env.A = '1'\nother.command = 'x'\n",
			"[mcp_servers]\nother.command = 'x'\n",
		},
		"inline entry": {
			"[mcp_servers]\ntermbridge = { command = 'old', args = [], env = {} }\n",
			"[mcp_servers]\ntermbridge = { " + command + ", args = ['-x'], env = { A = '1' } }\n",
			"[mcp_servers]\n",
		},
		"inline list": {
			"mcp_servers = { other = { command = 'x' } }\n",
			"mcp_servers = { termbridge.env.A = '1', termbridge.args = ['-x'], termbridge." + command + ", other = { command = 'x' } }\n",
			"mcp_servers = { other = { command = 'x' } }\n",
		},
		"last in an inline list": {
			"mcp_servers = { other = {}, termbridge = { args = ['-x'], env.A = '1' } }\n",
			"mcp_servers = { other = {}, termbridge = { " + command + ", args = ['-x'], env.A = '1' } }\n",
			"mcp_servers = { other = {} }\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			doc, err := tomlFormat{}.parse("config.toml", []byte(c.before))
			if err != nil {
				t.Fatal(err)
			}
			if err := setAll(doc, entry.changes(doc.servers()[serverName])); err != nil {
				t.Fatal(err)
			}
			if got := string(doc.text()); got != c.installed {
				t.Errorf("installed:\n%s\nwant:\n%s", got, c.installed)
			}
			if left := entry.changes(doc.servers()[serverName]); len(left) > 0 {
				t.Errorf("it does not read back: %v", left)
			}
			doc.remove()
			if got := string(doc.text()); got != c.removed {
				t.Errorf("removed:\n%q\nwant:\n%q", got, c.removed)
			}
		})
	}
}
