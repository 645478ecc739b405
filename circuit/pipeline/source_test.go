package pipeline_test

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/atoll/atoll/circuit/pipeline"
)

func TestLinesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{"é\n\nb\n", "é\r\n\r\nb", "\uFEFFé\n\nb\r\n", "\xff\xfe\xe9\x00\n\x00\n\x00b\x00"} {
		f := newFixture(t, pipeline.Config{})
		got := collect(pipeline.FromLines(f.Pipeline, "read", iotest.OneByteReader(strings.NewReader(text))), "sink")
		check(t, f.Run(t.Context()))
		equal(t, *got, []pipeline.Line{{1, "é"}, {2, ""}, {3, "b"}})
	}
}

func TestLongAndCutLinesAreDeadLetters(t *testing.T) {
	f := newFixture(t, pipeline.Config{LineBytes: 4})
	text := strings.NewReader("1234\r\n" + strings.Repeat("x", 100_000) + "\n12345\nok\ncut")
	got := collect(pipeline.FromLines(f.Pipeline, "read", io.MultiReader(text, iotest.ErrReader(errBusy))), "sink")
	wantError(t, f.Run(t.Context()), errBusy, `stage "read"`)
	equal(t, *got, []pipeline.Line{{1, "1234"}, {4, "ok"}})
	equal(t, f.deadMessages(), []any{pipeline.Line{2, "xxxx"}, pipeline.Line{3, "1234"}, pipeline.Line{5, "cut"}})
	wantError(t, f.dead[0].Cause, pipeline.CodeLimit, "line 2")
}

func TestALongLineIsRefusedBeforeItEnds(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		r, w := io.Pipe()
		defer w.Close()
		collect(pipeline.FromLines(f.Pipeline, "read", r), "sink")
		check(t, f.Start())
		_, err := w.Write(make([]byte, 2<<20))
		check(t, err)
		synctest.Wait()
		equal(t, len(f.dead), 1)
		check(t, f.Close(t.Context()))
		equal(t, len(f.dead), 1)
	})
}

func TestDrainLeavesABlockedRead(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		r, w := io.Pipe()
		defer w.Close()
		got := collect(pipeline.FromLines(f.Pipeline, "read", r), "sink")
		check(t, f.Start())
		_, err := io.WriteString(w, "one\n")
		check(t, err)
		synctest.Wait()
		equal(t, len(*got), 1)
		check(t, f.Close(t.Context()))
	})
}

func TestInletTakesOrRefusesEachMessage(t *testing.T) {
	inBubble(t, stages{"sink": {Capacity: 2}}, func(t *testing.T, f *fixture) {
		in, out := pipeline.NewInlet[int](f.Pipeline, "source"), make(chan int)
		pipeline.ToChannel(in, "sink", out)
		var senders sync.WaitGroup
		taken := make(chan int, 8)
		for n := range cap(taken) {
			senders.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(n+1)*time.Second)
				defer cancel()
				if err := in.Send(ctx, n); err == nil {
					taken <- n
				} else if n < 4 && !errors.Is(err, pipeline.CodeFull) || n > 4 && !errors.Is(err, pipeline.CodeClosed) {
					t.Errorf("sender %d: %v", n, err)
				}
			})
		}
		check(t, f.Start())
		time.Sleep(5 * time.Second)
		in.Close()
		senders.Wait()
		wantError(t, in.Send(t.Context(), 9), pipeline.CodeClosed, "is closed")
		want, got := []int{<-taken, <-taken}, []int{<-out, <-out}
		equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		_, open := <-out
		<-f.Done()
		equal(t, open || len(taken) > 0 || len(f.dead) > 0, false)
	})
}

func TestTrySendIsRefusedOnlyWithoutRoom(t *testing.T) {
	const senders, each = 4, 500
	inBubble(t, stages{"sink": {Capacity: senders * each}}, func(t *testing.T, f *fixture) {
		in, out := pipeline.NewInlet[int](f.Pipeline, "source"), make(chan int)
		pipeline.ToChannel(in, "sink", out)
		wantError(t, in.TrySend(0), pipeline.CodeFull, "no room")
		check(t, f.Start())
		var group sync.WaitGroup
		for range senders {
			group.Go(func() {
				for n := range each {
					if err := in.TrySend(n); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		wantError(t, in.TrySend(0), pipeline.CodeFull, "no room")

		group.Go(func() {
			defer in.Close()
			if err := in.Send(t.Context(), 0); err != nil {
				t.Error(err)
			}
		})
		synctest.Wait()
		wantError(t, in.TrySend(0), pipeline.CodeFull, "no room") // It does not queue behind Send.
		received := 0
		for range out {
			received++
		}
		equal(t, received, senders*each+1)
		wantError(t, in.TrySend(0), pipeline.CodeClosed, "is closed")
		check(t, f.Close(t.Context()))
	})
}

func TestSeqSink(t *testing.T) {
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		values := pipeline.ToSeq(of(f, 1, 2, 3), "sink")
		check(t, f.Start())
		equal(t, slices.Collect(values), []int{1, 2, 3})
		check(t, f.Close(t.Context()))
	})
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		values := pipeline.ToSeq(pipeline.FromSeq(f.Pipeline, "source", upTo(math.MaxInt)), "sink")
		check(t, f.Start())
		for range values {
			break
		}
		<-f.Done()
		wantError(t, f.Err(), pipeline.CodeAborted, "lost the loop")
	})
}

func TestWriterSink(t *testing.T) {
	encode := func(buffer []byte, n int) ([]byte, error) {
		if buffer = strconv.AppendInt(buffer, int64(n), 10); n == 2 {
			return buffer, errBusy
		}
		return buffer, nil
	}
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		var out strings.Builder
		pipeline.ToWriter(of(f, 1, 2, 3, 2), "write", &out, encode)
		check(t, f.Run(t.Context()))
		equal(t, out.String(), "13")
	})
	inBubble(t, nil, func(t *testing.T, f *fixture) {
		r, w := io.Pipe()
		check(t, r.Close())
		pipeline.ToWriter(of(f, 1), "write", w, encode)
		wantError(t, f.Run(t.Context()), io.ErrClosedPipe, "cannot write")
		equal(t, f.deadMessages(), []any{1})
	})
}

func TestInletWithTwoReadersHasTheRoomOfTheSmaller(t *testing.T) {
	for own, want := range map[int]int{0: 8 + 8, 3: 3 + 8} {
		inBubble(t, stages{"source": {Capacity: own}, "slow": {Capacity: 8}}, func(t *testing.T, f *fixture) {
			in, out := pipeline.NewInlet[int](f.Pipeline, "source"), make(chan int)
			pipeline.ToChannel(in, "slow", out)
			pipeline.To(in, "quick", func(context.Context, int) error { return nil })
			check(t, f.Start())
			taken := 0
			for ; in.TrySend(taken) == nil; taken++ {
				synctest.Wait()
			}
			in.Close()
			for n := range taken {
				equal(t, <-out, n)
			}
			<-f.Done()
			equal(t, taken, want)
		})
	}
}
