package holder

import "io"

// readSize bounds how long rendering keeps the session locked.
const readSize = 16 << 10

// pump hands all that r yields to render. Rendering takes less time than waking another
// goroutine to do it, and what piles up meanwhile is read in one go.
func pump(r io.Reader, render func([]byte)) {
	chunk := make([]byte, readSize)
	for {
		n, err := r.Read(chunk)
		if n > 0 {
			render(chunk[:n])
		}
		if err != nil {
			return
		}
	}
}
