// Package watch shows a pty session in a browser, live and read-only.
package watch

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
	"time"

	"termbridge/internal/home"
)

//go:embed page
var files embed.FS

const (
	// headerTimeout drops a connection that never makes its request.
	headerTimeout = 10 * time.Second
	// policy lets the page load nothing from elsewhere. xterm.js writes its own style elements.
	policy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

// A Server serves the page for whichever session has a certain name.
type Server struct {
	dirs     home.Dirs
	session  string
	token    string
	listener net.Listener
}

// Listen opens a port on loopback; 0 takes a free one.
func Listen(ctx context.Context, dirs home.Dirs, session string, port uint16) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port", err)
	}
	var token [16]byte
	_, _ = rand.Read(token[:]) // it never fails
	return &Server{dirs: dirs, session: session, token: hex.EncodeToString(token[:]), listener: listener}, nil
}

// URL is the page's address. Whoever on this machine has it can watch.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/?token=" + s.token }

// Serve answers until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.Handle("GET /{$}", s.private(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "page/index.html")
	}))
	routes.Handle("GET /events", s.private(s.serveStream))
	routes.Handle("GET /page/", http.FileServerFS(files)) // the same for everyone
	server := &http.Server{Handler: s.local(routes), ReadHeaderTimeout: headerTimeout}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // streams never end by themselves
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
		if r.Host != "127.0.0.1"+port && r.Host != "localhost"+port || origin != "" && origin != "http://"+r.Host {
			refuse(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}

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
