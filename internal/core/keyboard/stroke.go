package keyboard

import (
	"strings"
	"time"

	"termbridge/internal/core/decide"
)

// A stroke is one write, and the pause before it.
type stroke struct {
	keys string
	gap  time.Duration
}

func (s stroke) entersLine() bool { return strings.ContainsAny(s.keys, "\r\n") }

// gapAfter is the pause that keeps the next key from being taken for part of this one, or dropped by its signal.
func gapAfter(key string) time.Duration {
	if key == escape || key == interrupt {
		return decide.KeyGap
	}
	return 0
}

// strokesAtPrompt joins all that it can, since nobody's keys can come between those of one write.
func strokesAtPrompt(in Input) []stroke {
	strokes := []stroke{{keys: in.Text}}
	for i, key := range in.Keys {
		if i > 0 && gapAfter(in.Keys[i-1]) > 0 {
			strokes = append(strokes, stroke{gap: gapAfter(in.Keys[i-1])})
		}
		strokes[len(strokes)-1].keys += key
	}
	return strokes
}

// together stands for no pause at all, within one write.
const together time.Duration = -1

// strokesInJob splits the input wherever a job could stop reading. With byLine, that includes each line of the text.
func strokesInJob(in Input, enterGap time.Duration, byLine bool) (strokes []stroke) {
	for text := in.Text; text != ""; {
		end := len(text)
		if at := strings.IndexAny(text, "\r\n"); byLine && at >= 0 {
			end = at + 1
		}
		strokes, text = append(strokes, stroke{keys: text[:end]}), text[end:]
	}
	for i, key := range in.Keys {
		next := stroke{keys: key}
		followsText := i == 0 && in.Text != "" || i > 0 && Input{Keys: in.Keys[i-1 : i]}.hasText()
		switch last := len(strokes) - 1; {
		case !followsText && i > 0:
			next.gap = gapAfter(in.Keys[i-1])
		case !followsText:
		case key == enter && enterGap == together && !strokes[last].entersLine():
			strokes[last].keys += key
			continue
		case key == enter:
			next.gap = max(enterGap, 0)
		default:
			next.gap = decide.KeyGap
		}
		strokes = append(strokes, next)
	}
	return strokes
}
