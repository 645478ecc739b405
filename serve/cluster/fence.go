package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"time"
)

// storeTimeout bounds each step in a store, other than a snapshot.
const storeTimeout = 30 * time.Second

// A claim says who has a world from an epoch on. It is created once, and never changed.
type claim struct {
	Owner   uint64 `json:"owner,omitempty"` // none if the world was let go
	Address string `json:"address,omitempty"`
	Stopped bool   `json:"stopped,omitempty"` // it is not to be resumed unasked
}

// A fence is a place in the order of a world's claims.
//
// A new owner first creates the next claim, and then reads the world. The old one
// first writes, and then checks that its claim is the last. So a write that passed
// its check is seen by the new owner, and one that did not is never acknowledged.
type fence struct {
	store  Store
	folder string // the world's
	epoch  uint64 // 0 before the first claim
}

func epochName(epoch uint64) string { return fmt.Sprintf("%012d", epoch) }

func (f fence) claimKey() string { return f.folder + "/epochs/" + epochName(f.epoch) }

func storeFailure(key string, cause error) error {
	if cause == nil {
		return nil
	}
	return failure(CodeStore, "the store failed at %s", key).CausedBy(cause)
}

// epochs returns the epochs that have claims, and the last. A claim is deleted
// only by the holder of a later one, so the last is always there.
func (f fence) epochs(ctx context.Context) (all []uint64, last uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	names, err := f.store.List(ctx, f.folder+"/epochs")
	for _, name := range names {
		if epoch, err := strconv.ParseUint(name, 10, 64); err == nil {
			all, last = append(all, epoch), max(last, epoch)
		}
	}
	return all, last, storeFailure(f.folder+"/epochs", err)
}

// latest returns the world's last claim, and the fence at it.
func (f fence) latest(ctx context.Context) (_ fence, c claim, err error) {
	if _, f.epoch, err = f.epochs(ctx); err != nil || f.epoch == 0 {
		return f, claim{Stopped: true}, err
	}
	data, err := readAll(ctx, f.store, f.claimKey())
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	return f, c, storeFailure(f.claimKey(), err)
}

// advance makes the next claim, or fails with [CodeFenced] if another was first.
func (f fence) advance(ctx context.Context, c claim) (fence, error) {
	f.epoch++
	data, _ := json.Marshal(c) // It holds only strings and integers.
	err := f.store.Create(ctx, f.claimKey(), data)
	if errors.Is(err, fs.ErrExist) {
		return f, f.overtaken(f.epoch)
	}
	return f, storeFailure(f.claimKey(), err)
}

// check fails with [CodeFenced] unless the claim is still the last. A claim must
// be checked once it is made, as its epoch may be an old one that was swept.
func (f fence) check(ctx context.Context) error {
	_, last, err := f.epochs(ctx)
	if err == nil && last != f.epoch {
		return f.overtaken(last)
	}
	return err
}

func (f fence) overtaken(epoch uint64) error {
	return failure(CodeFenced, "%s has been taken over, at epoch %d", f.folder, epoch)
}

// sweep deletes the earlier claims, oldest first.
func (f fence) sweep(ctx context.Context) error {
	all, _, err := f.epochs(ctx)
	for _, epoch := range slices.Sorted(slices.Values(all)) {
		if earlier := (fence{f.store, f.folder, epoch}); epoch < f.epoch && err == nil {
			err = f.store.Delete(ctx, earlier.claimKey())
		}
	}
	return err
}
