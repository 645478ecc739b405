//go:build !amd64 || purego

package circles

import "github.com/atoll/atoll/kit/spatial"

func (g *group) pull(size int, s *spatial.Sorted[float32], runs []run) { g.pullPortable(size, s, runs) }
