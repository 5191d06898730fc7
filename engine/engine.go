// Package engine holds what runnel's environments have in common:
// configuration, jobs, rows and previews. Programs are built with the packages
// stream, dataset and table beneath it.
package engine

import (
	"context"
	"io"

	"github.com/runnel/runnel/engine/internal/config"
	"github.com/runnel/runnel/engine/internal/flow"
	"github.com/runnel/runnel/internal/diag"
	"github.com/runnel/runnel/internal/host"
)

// Error is a mistake in a program or in its data. Source, Line and Column are its place,
// Code its kind, Message its cause, and Hint the next step. Find one with errors.As.
type Error = diag.Report

// Option configures a new environment.
type Option = host.Option

// WithContext cancels all of an environment's jobs when ctx ends.
func WithContext(ctx context.Context) Option {
	return host.With(func(h *host.Host) { h.Context = ctx })
}

// WithOutput makes print sinks write to w instead of standard output.
func WithOutput(w io.Writer) Option {
	return host.With(func(h *host.Host) { h.Output = w })
}

// WithConfig makes an environment use c, which others may share.
func WithConfig(c *Config) Option {
	return host.With(func(h *host.Host) { h.Config = (*config.Config)(c) })
}

// WithJobListener calls started with each job that writes to sinks, as it starts.
func WithJobListener(started func(*Job)) Option {
	return host.With(func(h *host.Host) {
		h.JobStarted = func(job any) { started((*Job)(job.(*flow.Job))) }
	})
}

// Config holds settings under Flink's keys, and job parameters. A job reads it
// when it starts. It is safe for concurrent use.
type Config config.Config

// NewConfig returns a configuration in which every key has its default.
func NewConfig() *Config { return (*Config)(config.New()) }

// Set gives a key a value. It fails for an unknown key or an unfit value.
func (c *Config) Set(key, value string) error { return (*config.Config)(c).Set(key, value) }

// Get returns the value of a key, or its default.
func (c *Config) Get(key string) (string, error) { return (*config.Config)(c).Get(key) }

// SetParam sets a job parameter. SQL reads it as ${name}, and functions
// through their RuntimeContext.
func (c *Config) SetParam(name, value string) { (*config.Config)(c).SetParam(name, value) }
