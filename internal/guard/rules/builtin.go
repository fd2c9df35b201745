package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"termbridge/internal/shell"
	"termbridge/internal/text/lazy"
)

// The built-in rules ask about what cannot be undone. They apply only where that is certain, so
// that a user with no file is asked about nothing else.
const (
	ruleDelete = "built-in: deleting / or the home folder"
	ruleFormat = "built-in: making a file system"
	ruleDisk   = "built-in: writing to a disk device"
)

var (
	diskDevice = lazy.MustCompile(`(?i)^/dev/(?:(?:[shv]|xv)d[a-z]+\d*$|nvme\d|mmcblk\d|r?disk\d|md\d|dm-\d|(?:disk|mapper|md)/.|[a-z]*d[a-z]?[*?\[])` +
		`|^/\./(?:physicaldrive\d|[a-z]:$)`)
	formatter = lazy.MustCompile(`^(?:mkfs(?:\..+)?|newfs(?:_.+)?|mke2fs|mkdosfs|mkntfs|mkexfatfs)$`)
	// diskutilErases holds the verbs of macOS's diskutil that destroy what a disk or a volume holds.
	diskutilErases = lazy.MustCompile(`(?i)^(?:erase(?:disk|volume)|reformat|partitiondisk|zerodisk|randomdisk|secureerase)$`)
	drive          = lazy.MustCompile(`^[A-Za-z]:`)
)

func isDisk(text string) bool {
	text = strings.ReplaceAll(text, `\`, "/")
	if strings.HasPrefix(text, "//./") {
		return diskDevice.MatchString(text[1:])
	}
	return strings.HasPrefix(text, "/") && diskDevice.MatchString(path.Clean(text))
}

func (j *judge) applyBuiltIn(c command, kind shell.Kind) {
	name := canonicalName(c.words[0].text, kind)
	args := parseArgs(name, c.words[1:], kind)
	ask := func(rule string) { j.match(Verdict{Ask, rule, fmt.Sprintf("%q cannot be undone", display(c.words))}) }
	switch {
	case name == "cd" || name == "pushd":
		j.changeFolder(args)
	case slices.Contains(args.flags, "--help") || slices.Contains(args.flags, "--version"):
	case j.deletesEverything(args, c.words[1:]):
		ask(ruleDelete)
	case formats(args):
		ask(ruleFormat)
	case writesDisk(args):
		ask(ruleDisk)
	}
}

func (j *judge) changeFolder(args arguments) {
	switch last := len(args.operands) - 1; {
	case last < 0 && args.kind != shell.Cmd: // cmd's cd only prints the folder then
		j.cwd = j.resolve(homeMark)
	case last >= 0 && args.operands[last].text == "-":
		j.cwd = ""
	case last >= 0:
		j.cwd = j.resolve(args.operands[last].text)
	}
}

// resolve returns a path in full, with / between its parts and in lower case, or "" if that is not known.
func (j *judge) resolve(text string) string {
	home := cmp.Or(j.home, "/home/~") // any folder will do to compare paths that start with ~
	text = strings.ReplaceAll(strings.ReplaceAll(text, homeMark, home), `\`, "/")
	switch {
	case text == "" || strings.Contains(text, hole):
		return ""
	case drive.MatchString(text):
		text = "/" + text
	case text[0] != '/' && j.cwd == "":
		return ""
	case text[0] != '/':
		text = j.cwd + "/" + text
	}
	return strings.ToLower(path.Clean(text))
}

// isEverything reports whether a path is the root, a drive, the home folder, a folder above that, or all that one of them holds.
func (j *judge) isEverything(w word) bool {
	target := j.resolve(w.text)
	if base := path.Base(target); w.pattern && (strings.Trim(base, "*") == "" || base == "*.*") {
		target = path.Dir(target)
	}
	isDrive := len(target) == len("/c:") && drive.MatchString(target[1:])
	return target == "/" || isDrive || path.IsAbs(target) && strings.HasPrefix(j.resolve(homeMark)+"/", target+"/")
}

// findsAll holds the words of find that leave out no file.
var findsAll = []string{"-delete", "-depth", "-xdev", "-print", "-mindepth", "1", "-type", "f", "-H", "-L", "-P"}

func (j *judge) deletesEverything(args arguments, words []word) bool {
	recursive := false
	switch args.program {
	case "rm":
		recursive = args.hasFlag("-r") == yes && args.hasFlag("-WhatIf") != yes
	case "rd", "del":
		recursive = args.hasFlag("/s") == yes
	case "find":
		narrows := func(w word) bool { return !slices.Contains(findsAll, w.text) && !j.isEverything(w) }
		return args.hasFlag("-delete") == yes && slices.ContainsFunc(words, j.isEverything) && !slices.ContainsFunc(words, narrows)
	}
	return recursive && slices.ContainsFunc(args.operands, func(o operand) bool { return j.isEverything(o.word) })
}

func formats(args arguments) bool {
	has := func(form lazy.Regexp) bool {
		return slices.ContainsFunc(args.operands, func(o operand) bool { return form.MatchString(o.text) })
	}
	switch args.program {
	case "diskutil":
		return has(diskutilErases)
	case "format":
		return has(drive)
	case "format-volume":
		return true // its volume may come through a pipe
	}
	return formatter.MatchString(args.program) && len(args.operands) > 0
}

func writesDisk(args arguments) bool {
	targets, prefix := args.operands, ""
	switch args.program {
	case "clear-disk":
		return true
	case "dd", "dcfldd":
		prefix = "of="
	case "cp":
		targets = targets[max(len(targets)-1, 0):]
	case "wipefs":
		if args.hasFlag("-a") != yes && args.hasFlag("--all") != yes && args.hasFlag("-o") != yes {
			return false // it only lists
		}
	case "tee", "shred", "blkdiscard", "mkswap":
	default:
		return false
	}
	return slices.ContainsFunc(targets, func(o operand) bool {
		target, ok := strings.CutPrefix(o.text, prefix)
		return ok && isDisk(target)
	})
}
