// Package web shows every session in a browser, live and read-only. It holds only terminal.View, so it cannot type.
//
// The board finds sessions, and a follower keeps each one's state, screen and commands. A page asks for
// those several times a second (api.go). It holds no connection open, so any number of tabs can load.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"termbridge/internal/backend/pane"
	"termbridge/internal/files/home"
)

//go:embed page
var files embed.FS

const (
	// headerTimeout drops a connection that never makes its request.
	headerTimeout = 10 * time.Second
	// policy lets the page load nothing from elsewhere.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// Config is what a Server needs.
type Config struct {
	Dirs home.Dirs
	// First is the id of the session that a page shows first. If it is empty, a page follows the agent.
	First string
	// Usual is the id of the one to show until the agent has typed in a session that is open.
	Usual  string
	NoMask bool
	// ITerm is asked only about panes that the agent has worked in.
	ITerm pane.Viewer
	// Executable is as in pane.Config.
	Executable string
}

// A Server serves the page.
type Server struct {
	board    *board
	frames   recentFrames
	token    string
	listener net.Listener
}

// Listen opens a port on loopback; 0 takes a free one.
func Listen(ctx context.Context, cfg Config, port uint16) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port", err)
	}
	var token [16]byte
	_, _ = rand.Read(token[:]) // it never fails
	return &Server{board: newBoard(cfg), token: hex.EncodeToString(token[:]), listener: listener}, nil
}

// URL is the page's address. Whoever on this machine has it can watch.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/?token=" + s.token }

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var following sync.WaitGroup
	defer following.Wait()
	defer cancel()
	s.board.start(ctx)
	following.Go(func() { s.board.run(ctx) })

	routes := http.NewServeMux()
	routes.Handle("GET /{$}", s.private(func(w http.ResponseWriter, r *http.Request) {
		s.board.loads.Add(1)
		http.ServeFileFS(w, r, files, "page/index.html")
	}))
	routes.Handle("GET /state", s.private(s.serveState))
	routes.Handle("GET /screen", s.private(s.serveScreen))
	routes.Handle("GET /history", s.private(s.serveHistory))
	routes.Handle("GET /commands", s.private(s.serveCommands))
	routes.Handle("GET /output", s.private(s.serveOutput))
	routes.Handle("GET /page/", http.FileServerFS(files)) // the same for everyone
	server := &http.Server{Handler: s.local(routes), ReadHeaderTimeout: headerTimeout}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// local refuses other sites' pages: one that asks across origins, and one whose own name has been pointed at loopback.
func (s *Server) local(next http.Handler) http.Handler {
	port := strings.TrimPrefix(s.listener.Addr().String(), "127.0.0.1")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", policy)
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		origin := r.Header.Get("Origin")
		ownHost := r.Host == "127.0.0.1"+port || r.Host == "localhost"+port
		ownOrigin := origin == "" || origin == "http://"+r.Host
		if !ownHost || !ownOrigin {
			refuse(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// private refuses a request without the token.
func (s *Server) private(next http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(s.token)) != 1 {
			refuse(w)
			return
		}
		next(w, r)
	})
}

func refuse(w http.ResponseWriter) {
	http.Error(w, "Open the whole address that termbridge watch printed.", http.StatusForbidden)
}
