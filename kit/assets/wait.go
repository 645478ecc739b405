package assets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Wait waits until no asset is loading, as behind a loading screen. Of the assets
// that have a handle and failed to load, it returns the errors of the first ten,
// by path.
func (l *Library) Wait(ctx context.Context) error {
	for {
		l.mu.Lock()
		var pending []*job
		var failed []*asset
		for _, a := range l.assets {
			if a.job != nil {
				pending = append(pending, a.job)
			} else if a.err != nil {
				failed = append(failed, a)
			}
		}
		if len(pending) == 0 {
			defer l.mu.Unlock()
			return l.failures(failed)
		}
		l.mu.Unlock()
		for _, j := range pending {
			select {
			case <-j.done:
			case <-ctx.Done():
				return fmt.Errorf("waiting for assets to load: %w", context.Cause(ctx))
			}
		}
	}
}

func (l *Library) failures(failed []*asset) error {
	if l.closed {
		return errClosed()
	}
	slices.SortFunc(failed, func(a, b *asset) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.kind.name, b.kind.name))
	})
	var errs []error
	for _, a := range failed[:min(10, len(failed))] {
		errs = append(errs, a.err)
	}
	return errors.Join(errs...)
}
