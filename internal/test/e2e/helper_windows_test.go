package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// TestMain lets the test binary stand in for the programs that a session runs, as %helper%.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "helper" {
		os.Exit(help(os.Args[2], os.Args[3:]))
	}
	m.Run()
}

func help(job string, words []string) int {
	switch job {
	case "show":
		dir, _ := os.Getwd()
		fmt.Printf("%s|%s|[%s]\n", filepath.Base(dir), os.Getenv("PORT"), strings.Join(words, "]["))
		return 7
	case "lines":
		count, _ := strconv.Atoi(words[0])
		for i := range count {
			fmt.Printf("line %d %060d\n", i+1, 0)
		}
	case "ask":
		fmt.Print("Name? ")
		name, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		fmt.Println("hi", strings.TrimSpace(name))
	case "await":
		for _, err := os.Stat(words[0]); err != nil; _, err = os.Stat(words[0]) {
			time.Sleep(20 * time.Millisecond)
		}
	case "orphan": // leaves a process that has neither a parent nor the console
		child := exec.Command(os.Args[0], "helper", "await", "never")
		child.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
		if child.Start() != nil {
			return 1
		}
		fmt.Println(child.Process.Pid)
	case "sleep":
		// Wine ends a program at Ctrl-C with 0, so this one sets the status that Windows would.
		interrupts := make(chan os.Signal, 1)
		signal.Notify(interrupts, os.Interrupt)
		fmt.Println("started")
		<-interrupts
		return -1073741510
	}
	return 0
}
