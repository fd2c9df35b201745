package screen

import "strconv"

const resetPen = "\x1b[m"

// style packs a foreground, a background and attributes. Zero is the default.
type style uint64

// colour is a kind and, in its low 24 bits, a palette index or RGB value. Zero is the default.
type colour uint32

const (
	basicColour   colour = 1 << 24 // the 16 of SGR 30-37 and 90-97, which bold may brighten
	paletteColour colour = 2 << 24
	rgbColour     colour = 3 << 24
	colourKind    colour = 3 << 24

	colourBits     = 26
	foreground     = style(1)<<colourBits - 1
	background     = foreground << colourBits
	underlineShift = 2 * colourBits
	underline      = style(7) << underlineShift // none, single, double, curly, dotted or dashed
	maxUnderline   = 5
)

const (
	bold style = 1 << (underlineShift + 3 + iota)
	faint
	italic
	blink
	reverse
	concealed
	struck
	overlined
)

// attributes lists the SGR parameters that turn each attribute on and off.
var attributes = [...]struct {
	bit     style
	on, off int
}{
	{bold, 1, 22}, {faint, 2, 22}, {italic, 3, 23}, {blink, 5, 25},
	{reverse, 7, 27}, {concealed, 8, 28}, {struck, 9, 29}, {overlined, 53, 55},
}

func (st style) withForeground(c colour) style { return st&^foreground | style(c) }
func (st style) withBackground(c colour) style { return st&^background | style(c)<<colourBits }

func (st style) withUnderline(kind int) style {
	return st&^underline | style(min(kind, maxUnderline))<<underlineShift
}

// apply returns the style after an SGR sequence.
func (st style) apply(p *params) style {
	for i := 0; i < max(p.n, 1); {
		code, rest := p.values[i], p.subparameters(i)
		i += 1 + len(rest)
		switch {
		case code == 38 || code == 48 || code == 58:
			c, used := extendedColour(rest, p.values[i:p.n])
			i += used
			if c != 0 && code == 38 {
				st = st.withForeground(c)
			} else if c != 0 && code == 48 {
				st = st.withBackground(c)
			}
		case code == 4 && len(rest) > 0:
			st = st.withUnderline(rest[0])
		default:
			st = st.applyCode(code)
		}
	}
	return st
}

func (st style) applyCode(code int) style {
	switch {
	case code == 0:
		return 0
	case code == 4:
		return st.withUnderline(1)
	case code == 21:
		return st.withUnderline(2)
	case code == 24:
		return st.withUnderline(0)
	case code >= 30 && code <= 37:
		return st.withForeground(basicColour | colour(code-30))
	case code == 39:
		return st.withForeground(0)
	case code >= 40 && code <= 47:
		return st.withBackground(basicColour | colour(code-40))
	case code == 49:
		return st.withBackground(0)
	case code >= 90 && code <= 97:
		return st.withForeground(basicColour | colour(code-90+8))
	case code >= 100 && code <= 107:
		return st.withBackground(basicColour | colour(code-100+8))
	}
	for _, a := range attributes {
		switch code {
		case a.on:
			st |= a.bit
		case a.off:
			st &^= a.bit
		}
	}
	return st
}

// extendedColour reads "5;index" or "2;r;g;b" from the subparameters or, if there
// are none, from the parameters that follow, of which it says how many it used.
func extendedColour(subparameters, following []int) (c colour, used int) {
	v := subparameters
	if len(v) == 0 {
		v = following
	}
	switch {
	case len(v) >= 2 && v[0] == 5:
		c, used = paletteColour|colour(v[1]&0xff), 2
	case len(v) >= 4 && v[0] == 2:
		if len(subparameters) > 4 {
			v = v[1:] // the standard's form names a colour space first
		}
		c, used = rgbColour|colour(v[1]&0xff<<16|v[2]&0xff<<8|v[3]&0xff), 4
	default:
		used = len(following)
	}
	if len(subparameters) > 0 {
		used = 0
	}
	return c, used
}

// appendSGR appends the sequence that selects st, whatever the pen was.
func (st style) appendSGR(b []byte) []byte {
	b = append(b, "\x1b[0"...)
	for _, a := range attributes {
		if st&a.bit != 0 {
			b = appendParams(b, a.on)
		}
	}
	if kind := byte(st & underline >> underlineShift); kind == 1 {
		b = append(b, ";4"...)
	} else if kind > 1 {
		b = append(b, ';', '4', ':', '0'+kind)
	}
	b = colour(st&foreground).appendSGR(b, 30)
	b = colour(st&background>>colourBits).appendSGR(b, 40)
	return append(b, 'm')
}

// appendSGR appends the colour's parameters. base is 30 for a foreground, 40 for a background.
func (c colour) appendSGR(b []byte, base int) []byte {
	v := int(c &^ colourKind)
	switch c & colourKind {
	case basicColour:
		return appendParams(b, base+v%8+v/8*60)
	case paletteColour:
		return appendParams(b, base+8, 5, v)
	case rgbColour:
		return appendParams(b, base+8, 2, v>>16, v>>8&0xff, v&0xff)
	default:
		return b
	}
}

func appendParams(b []byte, values ...int) []byte {
	for _, v := range values {
		b = strconv.AppendInt(append(b, ';'), int64(v), 10)
	}
	return b
}
