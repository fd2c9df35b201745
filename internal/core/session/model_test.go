package session_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"termbridge/internal/core/session"
)

// TestModel interleaves a person's keys with the agent's calls at random. The person types in capitals
// and the agent in small letters, so each line shows whose keys it holds.
func TestModel(t *testing.T) {
	t.Parallel()
	for name, setup := range modelSetups {
		for seed := range uint64(modelSeeds) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { interleave(t, setup, seed) })
			})
		}
	}
}

// FuzzModel is TestModel with any seed.
func FuzzModel(f *testing.F) {
	f.Add(uint64(modelSeeds))
	f.Fuzz(func(t *testing.T, seed uint64) {
		for _, setup := range modelSetups {
			synctest.Test(t, func(t *testing.T) { interleave(t, setup, seed) })
		}
	})
}

const modelSeeds = 8

var modelSetups = map[string]fakeSetup{
	"pty":         {},
	"pty on Mac":  {blind: true},
	"pane":        {latency: 50 * time.Millisecond},
	"pane on Mac": {latency: 50 * time.Millisecond, blind: true},
}

func interleave(t *testing.T, setup fakeSetup, seed uint64) {
	f, m := startFake(t, setup)
	var commands, passwords []entered
	var person sync.WaitGroup
	done := make(chan struct{})
	person.Go(func() {
		defer close(done)
		commands, passwords = typeAsAPerson(f, rand.New(rand.NewPCG(seed, 1)))
	})
	finished := callAsAnAgent(t, f, m, rand.New(rand.NewPCG(seed, 2)), done)
	person.Wait()
	time.Sleep(time.Minute)

	f.mu.Lock()
	defer f.mu.Unlock()
	theirs := func(lines []entered) []entered {
		return slices.DeleteFunc(slices.Clone(lines), func(l entered) bool { return !l.byUser && strings.ToLower(l.text) == l.text })
	}
	if got := theirs(f.ran); !slices.Equal(got, commands) {
		t.Errorf("the person entered\n%v\nand the shell ran\n%v\n%s", commands, got, strings.Join(f.lines, "\n"))
	}
	if !slices.Equal(f.answers, passwords) {
		t.Errorf("the person's passwords were %v, and their prompts got %v", passwords, f.answers)
	}
	if len(finished) == 0 {
		t.Error("the agent never got a command through")
	}
	for _, command := range finished {
		if at := slices.Index(f.ran, entered{text: command}); at < 0 || slices.Contains(f.ran[at+1:], f.ran[at]) {
			t.Errorf("%q was called finished, but did not run exactly once", command)
		}
	}
}

func typeAsAPerson(f *fake, random *rand.Rand) (commands, passwords []entered) {
	pause := func(most time.Duration) { time.Sleep(time.Duration(random.Int64N(int64(most)))) }
	enter := func(text string) entered {
		for _, char := range []byte(text + "\r") {
			pause(130 * time.Millisecond)
			f.userPresses(char)
		}
		return entered{text, true}
	}
	for i := range 6 {
		pause(3 * time.Second)
		if random.IntN(3) > 0 {
			commands = append(commands, enter(fmt.Sprintf("U%d WORK %dMS", i, random.IntN(900))))
			continue
		}
		commands = append(commands, enter(fmt.Sprintf("U%d SECRET 1H", i)))
		for f.doing() != "secret" {
			time.Sleep(10 * time.Millisecond)
		}
		pause(time.Second)
		passwords = append(passwords, enter("HUNTER2"))
	}
	return commands, passwords
}

// callAsAnAgent returns the commands that were reported as finished.
func callAsAnAgent(t *testing.T, f *fake, m *session.Manager, random *rand.Rand, done <-chan struct{}) (finished []string) {
	ctx, brief := t.Context(), session.Wait{Timeout: new(200 * time.Millisecond)}
	for i := 0; ; i++ {
		select {
		case <-done:
			return finished
		case <-time.After(time.Duration(random.IntN(400)) * time.Millisecond):
		}
		command := fmt.Sprintf("a%d work %dms", i, random.IntN(300))
		var r session.Result
		var err error
		switch tool := random.IntN(6); {
		case tool == 0:
			_, err = m.ReadScreen(ctx, "")
		case tool == 1:
			_, err = m.Await(ctx, "", brief)
		case tool == 2 && !f.blind:
			r, err = m.Write(ctx, "", command)
		case tool == 3 && !f.blind:
			_, err = m.SendKeys(ctx, "", command, []string{"enter"}, session.Wait{})
		default:
			r, err = m.Run(ctx, session.Run{Command: command, Wait: brief})
		}
		if err != nil {
			t.Error(err)
		} else if r.State == session.Finished && !r.IsError() {
			finished = append(finished, command)
		}
	}
}
