package pipeline

import "context"

// Drain is [Pipeline.Close].
func (p *Pipeline) Drain(ctx context.Context) error { return p.Close(ctx) }

// Windows is [WindowConfig].
type Windows = WindowConfig
