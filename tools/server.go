// Package tools holds termbridge's MCP tools, each schema beside its handler.
//
// Schemas are flat and results are text only, since several clients reject unions and
// $ref, or hide the text when a result has structured content too.
package tools

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"termbridge/internal/core/session"
	"termbridge/internal/files/home"
	"termbridge/internal/sys/stdio"
	"termbridge/internal/version"
)

// The groups of tools.
const (
	groupTerminal = "terminal"
	groupProject  = "project"
	groupScripts  = "scripts"
)

// Config says which tools a server offers, and what they work on.
type Config struct {
	Sessions *session.Manager
	Dirs     home.Dirs
	Groups   []string // of terminal, project and scripts
	ReadOnly bool
	MaxWait  time.Duration // as in the session.Options of Sessions, for the descriptions
	Package  string        // the start-up package.json or its folder; empty for the nearest one
}

func (c Config) has(group string) bool { return slices.Contains(c.Groups, group) }

const instructions = "These tools work in a real terminal that the user may be watching and typing in. " +
	"A result's first line is its status; follow its hint. busy means nothing was typed."

// Serve speaks MCP until in ends or ctx is cancelled. It touches no terminal before the first call.
func Serve(ctx context.Context, cfg Config, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r, err := newRegistry(ctx, cfg)
	if err != nil {
		return err
	}
	return stdio.Serve(ctx, r.mcp, in, out)
}

// A registry is the server while its tools are being added.
type registry struct {
	Config
	mcp *server.MCPServer
}

func newRegistry(ctx context.Context, cfg Config) (*registry, error) {
	r := &registry{Config: cfg, mcp: server.NewMCPServer("termbridge", version.Number,
		server.WithToolCapabilities(true), server.WithInstructions(instructions), server.WithRecovery())}
	r.add(r.terminalTools()...)
	if cfg.has(groupProject) {
		r.add(r.projectTools()...)
	}
	if cfg.has(groupScripts) {
		return r, r.addScriptTools(ctx)
	}
	return r, nil
}

// add offers more tools.
func (r *registry) add(tools ...server.ServerTool) { r.replace(nil, tools...) }

// replace withdraws the tools with these names and offers others, as one change, which clients are told
// of once. With --read-only it offers only those that change nothing.
func (r *registry) replace(withdrawn []string, tools ...server.ServerTool) {
	if len(withdrawn) == 0 && len(tools) == 0 {
		return
	}
	var all []server.ServerTool
	for name, tool := range r.mcp.ListTools() {
		if !slices.Contains(withdrawn, name) {
			all = append(all, *tool)
		}
	}
	for _, tool := range tools {
		if !r.ReadOnly || *tool.Tool.Annotations.ReadOnlyHint {
			describeWait(&tool.Tool, cmp.Or(r.MaxWait, session.DefaultMaxWait))
			all = append(all, tool) // the later of two with one name wins
		}
	}
	r.mcp.SetTools(all...)
}
