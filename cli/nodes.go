package cli

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"

	"github.com/alecthomas/kong"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/cli/internal/remote"
	"github.com/atoll/atoll/ecs"
)

func init() {
	remote.Attach = func(program any, cluster remote.Cluster) remote.Host {
		p := program.(*Program)
		p.cluster = cluster
		return remote.Host{Build: p.buildRemote, Work: work(p.Run)}
	}
}

// addNodeFlags returns what joins the nodes that those flags ask for.
func (p Program) addNodeFlags(plugins *kong.Plugins) remote.Join {
	if p.cluster == nil {
		return func(context.Context, func(string, ...any)) (remote.Nodes, error) { return nil, nil }
	}
	flags, join := p.cluster()
	*plugins = append(*plugins, flags)
	return join
}

func (p Program) buildRemote(ctx context.Context, encoded []byte, use func(*atoll.Engine) error) error {
	job, err := decode[Job](encoded)
	if err != nil {
		return err
	}
	return p.setUp(ctx, job, silence, func(s *Simulation) error { return use(s.Engine) })
}

func work(run func(context.Context, Job) (Summary, error)) remote.Work {
	return func(ctx context.Context, common, own []byte) ([]byte, error) {
		base, err := decode[Job](common)
		if err != nil {
			return nil, err
		}
		settings, err := decode[[]string](own)
		if err != nil {
			return nil, err
		}
		summary, err := run(ctx, base.With(settings...))
		return encode(summary), err
	}
}

func (s sweep) runOn(ctx context.Context, nodes remote.Nodes) {
	sent := remote.Sweep{Job: encode(s.base), Work: work(s.run), Jobs: s.jobs, Done: func(run int, result []byte, err error) {
		var summary Summary
		if err == nil {
			summary, err = decode[Summary](result)
		}
		s.done(run, summary, err)
	}}
	for run := range s.axes.size() {
		sent.Settings = append(sent.Settings, encode(s.axes.settings(run)))
	}
	nodes.Sweep(ctx, sent)
}

func (s *Simulation) spread(ctx context.Context, join remote.Join) (err error) {
	if s.nodes, err = join(ctx, s.Notify); err != nil || s.nodes == nil {
		return err
	}
	s.Cleanup(s.nodes.Close)
	err = s.nodes.Spread(ctx, s.Engine, encode(s.definition.job()))
	if errors.Is(err, ecs.CodeSchedule) {
		return inputError{err}
	}
	return err
}

// gather lets whoever looks at a spread world see all of it.
func (s *Simulation) gather(ctx context.Context) error {
	if s.nodes == nil {
		return nil
	}
	return s.Engine.View(context.WithoutCancel(ctx), func(*ecs.World) error { return nil })
}

func (s *Simulation) reunite(ctx context.Context) error {
	if s.nodes == nil {
		return nil
	}
	shares, err := s.nodes.Reunite(ctx)
	for _, share := range shares {
		s.shares = append(s.shares, NodeShare(share))
	}
	return err
}

// encode is for plain data, which cannot fail. Unlike JSON, gob keeps NaN and any bytes.
func encode[T any](value T) []byte {
	var data bytes.Buffer
	_ = gob.NewEncoder(&data).Encode(value)
	return data.Bytes()
}

func decode[T any](data []byte) (value T, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	return value, err
}
