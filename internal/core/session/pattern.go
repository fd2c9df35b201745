package session

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"termbridge/internal/text/excerpt"
)

const (
	// searchLimit ends a search that would outlast its call. An ordinary one reads all that a command keeps in a few seconds.
	searchLimit = 20 * time.Second
	// searchGrace lets the last look for until, which comes when the wait is over, still be made.
	searchGrace = time.Second
)

// matcher returns nil for nil.
func matcher(re *regexp.Regexp) *excerpt.Matcher {
	if re == nil {
		return nil
	}
	return excerpt.NewMatcher(re)
}

// Pattern compiles an until or search argument, in which ^ and $ match at each line.
func Pattern(argument, pattern string) (*regexp.Regexp, error) {
	const limit = 4096
	if pattern == "" {
		return nil, nil
	} else if len(pattern) > limit {
		return nil, errors.New(argument + " is past 4096 bytes; use a shorter regex")
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, errors.New(argument + " `" + pattern + "` is not a valid regex (" +
			strings.TrimPrefix(err.Error(), "error parsing regexp: ") + "); use RE2 syntax, with no lookaround")
	}
	return regexp.Compile("(?m)" + pattern)
}
