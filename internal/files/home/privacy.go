package home

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"termbridge/internal/text/lazy"
)

// PrivacyAdvice is the way out when macOS keeps termbridge out of a folder.
const PrivacyAdvice = "macOS guards Documents, Desktop and Downloads. The user can share a terminal that has access, with `termbridge shell`; " +
	"or add termbridge in System Settings > Privacy & Security > Full Disk Access, run `termbridge kill --all`, and restart the client."

var (
	guardedFolders = []string{"Documents", "Desktop", "Downloads"}
	deniedLine     = lazy.MustCompile(`(?m)^.*([Oo]peration not permitted|EPERM).*$`)
)

// PrivacyDenied reports whether text, printed in the folder cwd, shows macOS refusing access to a folder that it
// guards. It does so without asking when it holds a program with no window responsible, as for a pty session.
func PrivacyDenied(cwd, text string) bool {
	return runtime.GOOS == "darwin" && privacyDenied(cwd, text)
}

func privacyDenied(cwd, text string) bool {
	const homeDepth = 3 // "", "Users" and the user's name
	parts := strings.Split(filepath.ToSlash(cwd), "/")
	inside := len(parts) > homeDepth && parts[1] == "Users" && slices.Contains(guardedFolders, parts[homeDepth])
	return slices.ContainsFunc(deniedLine.FindAllString(text, -1), func(line string) bool {
		named := slices.ContainsFunc(guardedFolders, func(folder string) bool { return strings.Contains(line, folder) })
		return named || inside && !strings.Contains(line, "kill")
	})
}
