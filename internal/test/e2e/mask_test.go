//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"termbridge/internal/test/testenv"
)

func TestContractSecretVariables(t *testing.T) {
	const atStart, byUser, byAgent = "Zq8vR2mK7xW4pL9tB3nY6cJ5", "9f3c1a7e5b2d8046c7e1a9b3", "hG5dS1fA8kP3zX7vN2qM6wEr"
	each(t, append([]string{"pwsh"}, hookedShells...), func(t *testing.T, r *rig) {
		set, show := "export %s=%s", "echo $%s"
		switch r.shell {
		case "fish":
			set = "set -gx %s %s"
		case "pwsh":
			set, show = "$env:%s = '%s'", "echo $env:%s"
		}
		r.rc(fmt.Sprintf(set, "STRIPE_SECRET", atStart) + "\n" + fmt.Sprintf(set, "BUILD_ID", "b7Kx2Qw9Lm4Zr8Tv"))
		r.home.Write("user", byUser+"\n")
		r.home.Write("agent", byAgent+"\n")
		r.start()
		r.ok(fmt.Sprintf(show, "STRIPE_SECRET"), "[masked]").Want(t, "masked=1")
		r.ok(fmt.Sprintf(show, "BUILD_ID"), "b7Kx2Qw9Lm4Zr8Tv")

		fromFile := func(name, file string) string {
			if r.shell == "pwsh" {
				return fmt.Sprintf("$env:%s = cat %s", name, file)
			}
			return fmt.Sprintf(set, name, "$(cat "+file+")")
		}
		r.ok(fromFile("DEPLOY_TOKEN", "agent")+"; "+fmt.Sprintf(show, "DEPLOY_TOKEN"), "[masked]")
		r.userEnters(fromFile("mail_password", "user")+"; "+fmt.Sprintf(show, "mail_password"), "by=user exit=0")
		lacks(t, r.Call("read_terminal_output", nil).Raw, atStart, byUser, byAgent)

		r.atPrompt()
		r.ok("echo read", "read")
		if kept := r.stored("STRIPE_SECRET="); len(kept) > 0 {
			t.Fatalf("the variables have been read, and are still in %v", kept)
		}
		r.Stop()
		r.Client = r.serve()
		r.ok("cat agent", "[masked]")
	})
}

// Apple's bash takes commands between marks, and so can end one before its hook has run.
func TestSecretVariableInApplesBash(t *testing.T) {
	each(t, bash, func(t *testing.T, r *rig) {
		r.useApplesBash()
		r.start()
		for i, secret := range []string{"Qm3xV8kB1nT6zW4rH9cJ", "Yp7dL2sF5gK0vX8bN3wR", "Ct9hZ4jM6qD1xS7kP2vG"} {
			r.home.Write("secret", secret)
			r.ok(fmt.Sprintf("TOKEN_%d=$(cat secret); echo $TOKEN_%[1]d", i), "[masked]")
		}
	})
}

func TestLearnedValueStaysHidden(t *testing.T) {
	const secret = "Vt4nB8xQ1zK6mW3rJ9pL2cY7hD5gS0fA"
	both(t, func(t *testing.T, r *rig) {
		r.home.Write(".env", "PORT=80\nAPP_SECRET="+secret+"\nPOSTGRES_PASSWORD=postgres\n")
		r.Run("cat .env").Want(t, "masked=2")
		r.Stop()
		r.Client = r.serve()
		r.Run("echo 'APP_SECRET=[masked]' >.env").Want(t, "state=rejected")
		r.ok("cut -d= -f2 .env", "80\n[masked]\npostgres")
		r.ok("sed -n 2p .env | cut -c20-33", "[masked]")
		lacks(t, r.Run("sed -n 2p .env | cut -d= -f2 | fold -w 8 | cat -n").Want(t, "masked=1").Raw, secret[:8], secret[8:16], secret[24:])
		for _, tool := range []string{"read_screen", "read_terminal_output", "read_command_output"} {
			lacks(t, r.Call(tool, nil).Raw, secret[:8], secret[8:16], secret[24:])
		}
		r.home.Write("old.env", "A=1\rAPI_TOKEN=Kd8sW2nF6xB4tZ9mQ1vH\rDB_PASSWORD=hunter2\rDEBUG=true\r")
		lacks(t, r.Run("cat old.env").Want(t, "state=finished").Raw+r.Call("read_screen", nil).Raw, "hunter2", "4tZ9mQ1vH")
		r.home.Write("api_token", "Hb3wN7cR1xM5vK9tD2qZ\n")
		r.ok("cat api_token", "[masked]")
		r.Run("DB_PASSWORD=swordfish pwd")
		if listed := r.Call("list_commands", nil).Raw; !strings.Contains(listed, "DB_PASSWORD=[masked] pwd") {
			t.Errorf("the command is to keep its program:\n%s", listed)
		}
		r.Call("open_session", args{"name": "other", "cwd": r.home.Dir})
		r.Call("run_command", args{"session": "other", "command": "cut -d= -f2 .env"}).WantText(t, "80\n[masked]\npostgres")
	})
}

func TestSecretVariableOfAShellWithoutTheHook(t *testing.T) {
	const secret = "Lw6cT1yH8bN3qZ5xK9mD2vR7"
	each(t, bash, func(t *testing.T, r *rig) {
		r.home.Write("secret", secret)
		r.start().atPrompt()
		// macOS shows the environment of no shell of Apple's, and this bash counts as Homebrew's.
		r.userTypes(`STRIPE_SECRET=$(cat secret) bash -c 'echo "is $STRIPE_SECRET"; read -r line'` + "\r")
		testenv.WaitFor(t, func() string { return r.Call("read_terminal_output", nil).Raw }, "is [masked]")
	})
}
