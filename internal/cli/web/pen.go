package web

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A colour is 0xRRGGBB.
type colour uint32

// The page's own colours, as in watch.css.
const (
	paper colour = 0x14171c
	ink   colour = 0xdde2ea

	black colour = 0x000000
	white colour = 0xffffff
)

// leastContrast is what WCAG 2 asks of body text.
const leastContrast = 4.5

var basicColours = [16]colour{
	0x2e343e, 0xf27d84, 0x7fd18b, 0xe8c170, 0x74b2f5, 0xcf9bf0, 0x6ccfd6, 0xc5ccd8,
	0x7a8494, 0xff9aa0, 0x9be5a5, 0xf5d692, 0x98c7fa, 0xdfb6f8, 0x92e1e6, 0xffffff,
}

func rgb(r, g, b int) colour { return colour(r&0xff<<16 | g&0xff<<8 | b&0xff) }

// paletteColour returns one of xterm's 256: the basic ones, a cube of 6 by 6 by 6, and greys.
func paletteColour(index int) colour {
	levels := [6]int{0, 95, 135, 175, 215, 255}
	switch cube := index - 16; {
	case index < 16:
		return basicColours[index]
	case index < 232:
		return rgb(levels[cube/36], levels[cube/6%6], levels[cube%6])
	}
	grey := 8 + 10*(index-232)
	return rgb(grey, grey, grey)
}

func (c colour) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

func (c colour) channel(i int) float64 { return float64(c >> (16 - 8*i) & 0xff) }

// mix moves c towards another colour, by a share from 0 to 1.
func (c colour) mix(other colour, share float64) colour {
	part := func(i int) int { return int(math.Round(c.channel(i) + (other.channel(i)-c.channel(i))*share)) }
	return rgb(part(0), part(1), part(2))
}

func (c colour) luminance() (sum float64) {
	for i, weight := range [3]float64{0.2126, 0.7152, 0.0722} {
		v := c.channel(i) / 255
		if v <= 0.04045 {
			sum += weight * v / 12.92
		} else {
			sum += weight * math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	return sum
}

func contrast(a, b colour) float64 {
	x, y := a.luminance()+0.05, b.luminance()+0.05
	return max(x, y) / min(x, y)
}

// legibleOn darkens or lightens c, no more than it takes to be read on a background.
func (c colour) legibleOn(background colour) colour {
	goal := white
	if contrast(black, background) > contrast(white, background) {
		goal = black
	}
	const steps = 10
	for step := range steps {
		if mixed := c.mix(goal, float64(step)/steps); contrast(mixed, background) >= leastContrast {
			return mixed
		}
	}
	return goal
}

// A pen is how text is drawn.
type pen struct {
	foreground, background    colour
	faint, reverse, concealed bool
	classes                   string // of watch.css
}

var (
	defaultPen = pen{foreground: ink, background: paper}
	classOf    = map[int]string{1: "bold", 3: "italic", 4: "underline", 9: "struck"}
)

// parsePen reads the parameters of a sequence from screen.Styled, which sets the whole pen.
func parsePen(parameters string) pen {
	var codes []int
	for parameter := range strings.SplitSeq(parameters, ";") {
		parameter, _, _ = strings.Cut(parameter, ":") // the kind of an underline
		code, _ := strconv.Atoi(parameter)            // an empty one means 0
		codes = append(codes, code)
	}
	p := defaultPen
	for len(codes) > 0 {
		code, used := codes[0], 1
		switch {
		case code >= 30 && code <= 38, code >= 90 && code <= 97:
			p.foreground, used = parseColour(codes)
		case code >= 40 && code <= 48, code >= 100 && code <= 107:
			p.background, used = parseColour(codes)
		case code == 2:
			p.faint = true
		case code == 7:
			p.reverse = true
		case code == 8:
			p.concealed = true
		case classOf[code] != "":
			p.classes = strings.TrimSpace(p.classes + " " + classOf[code])
		}
		codes = codes[used:]
	}
	return p
}

func parseColour(codes []int) (c colour, used int) {
	switch code := codes[0]; {
	case code%10 == 8 && codes[1] == 5:
		return paletteColour(codes[2]), 3
	case code%10 == 8:
		return rgb(codes[2], codes[3], codes[4]), 5
	case code >= 90:
		return basicColours[8+code%10], 1
	}
	return basicColours[codes[0]%10], 1
}

// colours returns what to draw text in.
func (p pen) colours(text string) (foreground, background colour) {
	foreground, background = p.foreground, p.background
	if p.reverse {
		foreground, background = background, foreground
	}
	if p.faint {
		foreground = foreground.mix(background, 0.4)
	}
	switch {
	case p.concealed:
		return background, background
	case p == defaultPen, !strings.ContainsFunc(text, isText):
		return foreground, background
	}
	return foreground.legibleOn(background), background
}

// isText is false for the characters that pictures and prompts are built of, whose colours are meant to blend.
func isText(r rune) bool {
	isBlock, isPowerline := r >= 0x2580 && r <= 0x259f, r >= 0xe0b0 && r <= 0xe0d7
	return r != ' ' && !isBlock && !isPowerline
}
