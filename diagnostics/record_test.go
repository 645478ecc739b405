package diagnostics_test

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"strings"
	"testing"

	"github.com/atoll/atoll/diagnostics"
)

func TestMessage(t *testing.T) {
	data := []diagnostics.Field{diagnostics.With("n", 3), diagnostics.With("name", "$n$")}
	for template, want := range map[string]string{
		"":                   "",
		"$n$$n$ of $n$":      "33 of 3",
		"hello $name$":       "hello $n$",
		"$5 for $n$, or $":   "$5 for 3, or $",
		"$unknown$ $$ $n":    "$unknown$ $$ $n",
		"100% of $n$ ütf-8 ": "100% of 3 ütf-8 ",
	} {
		if got := diagnostics.Info("test", template, data...).Message(); got != want {
			t.Errorf("%q gives %q, want %q", template, got, want)
		}
	}
}

func TestRecordIsAnError(t *testing.T) {
	root := diagnostics.Error("disk", "cannot read").CausedBy(fs.ErrNotExist)
	err := diagnostics.Warn("load", "no level").CausedBy(fmt.Errorf("level 3: %w", root.From("disk")))
	if want := "no level: level 3: cannot read: file does not exist"; err.Error() != want {
		t.Errorf("got %q, want %q", err, want)
	}
	for _, target := range []error{diagnostics.Code("load"), diagnostics.Code("disk"), root, fs.ErrNotExist} {
		if !errors.Is(err, target) {
			t.Errorf("%v is not found", target)
		}
	}
	for _, target := range []error{diagnostics.Code("other"), diagnostics.Error("disk", "cannot read")} {
		if errors.Is(err, target) {
			t.Errorf("%v is found", target)
		}
	}
	if chain := diagnostics.Trace(err); len(chain) != 2 || chain[0].ID != root.ID || chain[1] != err {
		t.Errorf("trace: %v", chain)
	}
}

func TestAmendingLeavesTheOriginal(t *testing.T) {
	r := diagnostics.OK("test", "done")
	amended := r.From("a").At(0).CausedBy(r)
	if r.Source != "" || r.HasTick || r.Unwrap() != nil {
		t.Errorf("the original changed: %#v", r)
	}
	if amended.Source != "a" || !amended.HasTick || amended.Error() != "done: done" {
		t.Errorf("the copy is %#v", amended)
	}
	if cause := r.CausedBy((*diagnostics.Record)(nil)).Unwrap(); cause != nil {
		t.Errorf("a nil record became the cause %#v", cause)
	}
}

func TestLongChainKeepsItsRootAndItsNewest(t *testing.T) {
	root := diagnostics.Error("root", "root").CausedBy(fs.ErrClosed)
	last := root
	for length := 2; length <= 2000; length++ {
		previous := last
		last = diagnostics.Error("retry", "retry").CausedBy(fmt.Errorf("wrapped: %w", last))
		chain, total := diagnostics.Trace(last), 0
		for _, r := range chain {
			total += 1 + r.Omitted
		}
		if len(chain) > diagnostics.MaxDepth || total != length || chain[0] != root ||
			last.Parent().ID != previous.ID || !errors.Is(last, fs.ErrClosed) {
			t.Fatalf("a chain of %d has %d records that stand for %d: %v", length, len(chain), total, last)
		}
	}
}

func recovered(fail func()) (r *diagnostics.Record) {
	defer func() { r = diagnostics.Recovered(recover()) }()
	fail()
	return nil
}

func explode() { panic(42) }

func TestRecovered(t *testing.T) {
	r := recovered(explode)
	if r.Error() != "panic: 42" || !errors.Is(r, diagnostics.CodePanic) || !strings.Contains(r.Stack, "explode") {
		t.Errorf("got %v with stack\n%s", r, r.Stack)
	}
	if r := recovered(func() { panic((*fs.PathError)(nil)) }); r.Error() != "panic: <nil>" {
		t.Errorf("a nil error gives %v", r)
	}
	var none []int
	if _, ok := errors.AsType[runtime.Error](recovered(func() { _ = none[0] })); !ok {
		t.Error("a runtime error is not the cause")
	}
}

func TestValue(t *testing.T) {
	r := diagnostics.BadSetting("spin", "too long")
	if key, ok := diagnostics.Value[string](r, "key"); key != "spin" || !ok {
		t.Errorf("key: %q, %v", key, ok)
	}
	if _, ok := diagnostics.Value[int](r, "key"); ok {
		t.Error("a string is found as an int")
	}
	if _, ok := diagnostics.Value[string](r, "missing"); ok {
		t.Error("a missing key is found")
	}
}

func TestLevelText(t *testing.T) {
	for level := range diagnostics.LevelError + 1 {
		var back diagnostics.Level
		text, _ := level.MarshalText()
		if err := back.UnmarshalText([]byte(strings.ToUpper(string(text)))); err != nil || back != level {
			t.Errorf("%v reads back as %v, %v", level, back, err)
		}
	}
	if new(diagnostics.Level).UnmarshalText([]byte("loud")) == nil {
		t.Error("an unknown level is accepted")
	}
}
