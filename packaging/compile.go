package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A target is a system and a CPU, as Go names them.
type target struct{ os, arch string }

var allTargets = []target{
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"linux", "amd64"}, {"linux", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func (t target) String() string { return t.os + "/" + t.arch }

func (t target) nodePlatform() string { return strings.Replace(t.os, "windows", "win32", 1) }
func (t target) nodeArch() string     { return strings.Replace(t.arch, "amd64", "x64", 1) }
func (t target) nodeName() string     { return t.nodePlatform() + "-" + t.nodeArch() }

func (t target) goCommand(args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch)
	cmd.Stderr = os.Stderr
	return cmd
}

func chooseTargets(only []string) ([]target, error) {
	if len(only) == 0 {
		return allTargets, nil
	}
	for _, want := range only {
		if !slices.ContainsFunc(allTargets, func(t target) bool { return t.String() == want }) {
			return nil, fmt.Errorf("unknown target %q; choose from %v", want, allTargets)
		}
	}
	return slices.DeleteFunc(slices.Clone(allTargets), func(t target) bool { return !slices.Contains(only, t.String()) }), nil
}

// A binary is termbridge, built for one target.
type binary struct {
	target
	file file
}

func compile(targets []target, version string) ([]binary, error) {
	dir, err := os.MkdirTemp("", name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the system clears what is left

	var binaries []binary
	for _, t := range targets {
		fmt.Println("building", t)
		b := binary{target: t, file: file{name: name, executable: true}}
		if t.os == "windows" {
			b.file.name += ".exe"
		}
		path := filepath.Join(dir, t.nodeName())
		ldflags := "-s -w -X termbridge/internal/version.Number=" + version
		if err := t.goCommand("build", "-trimpath", "-buildvcs=false", "-ldflags", ldflags, "-o", path, ".").Run(); err != nil {
			return nil, fmt.Errorf("building for %s: %w", t, err)
		}
		if b.file.data, err = os.ReadFile(path); err != nil {
			return nil, err
		}
		binaries = append(binaries, b)
	}
	return binaries, nil
}
