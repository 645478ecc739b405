package atoll_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

var rewriteLog = flag.Bool("rewrite-log", false, "write the golden log of the current format")

func replayOn(engine *atoll.Engine, recording []byte) (atoll.Replayed, error) {
	log, err := atoll.OpenRecording(bytes.NewReader(recording))
	if err != nil {
		return atoll.Replayed{}, err
	}
	return engine.Replay(context.Background(), log)
}

func replayBank(t testing.TB, recording []byte) (*atoll.Engine, atoll.Replayed, error) {
	t.Helper()
	engine := bankEngine(t, atoll.JournalConfig{})
	done, err := replayOn(engine, recording)
	return engine, done, err
}

func recordOf(t testing.TB, engine *atoll.Engine, run func()) []byte {
	t.Helper()
	var recording bytes.Buffer
	stop, err := engine.Record(t.Context(), &recording)
	check(t, err)
	run()
	check(t, stop(t.Context()))
	return recording.Bytes()
}

func TestReplayRepeatsARunOnOtherShards(t *testing.T) {
	t.Parallel()
	engine := bankEngine(t, atoll.JournalConfig{ChecksumTicks: 10})
	trade(t, engine, 5)
	check(t, atoll.Send(engine, deposit{ID: -1, Memo: []byte("sent before the recording")}))
	recording := recordOf(t, engine, func() { trade(t, engine, 60) })

	config := bankConfig(atoll.JournalConfig{})
	config.ECS.Shards, config.ECS.Inline = 3, -1
	other := newEngine(t, config, bankSystems()...)
	ecs.Peek[opened](other.World())
	done, err := replayOn(other, recording)
	check(t, err)
	if want := (atoll.Replayed{Tick: 65, Ticks: 60, Inputs: 61, Checksums: 7}); done != want || other.SafeTick() != 65 {
		t.Errorf("replayed %+v, want %+v", done, want)
	}
	trade(t, engine, 2)
	trade(t, other, 2)
	if stateSum(t, other) != stateSum(t, engine) {
		t.Error("the replayed world runs on differently")
	}
}

func TestReplayNamesTheTickThatDiverges(t *testing.T) {
	t.Parallel()
	engine := bankEngine(t, atoll.JournalConfig{ChecksumTicks: 2})
	recording := recordOf(t, engine, func() {
		trade(t, engine, 4)
		check(t, ecs.SetResource(engine.World(), opened{}))
		trade(t, engine, 4)
	})
	_, done, err := replayBank(t, recording)
	expect(t, err, atoll.CodeDiverged, "after tick 6", "agreed at tick 4")
	if done.Checksums != 2 {
		t.Errorf("replayed %+v", done)
	}
	_, err = replayOn(newEngine(t, atoll.Config{Model: "shop"}), recording)
	expect(t, err, ecs.CodeSnapshot, "bank", "shop")
	_, err = replayOn(newEngine(t, bankConfig(atoll.JournalConfig{})), recording)
	expect(t, err, atoll.CodeLog, "input 1 of tick 1", "no system takes it")
}

func TestARecordingCutOrFlippedAnywhere(t *testing.T) {
	t.Parallel()
	engine := bankEngine(t, atoll.JournalConfig{})
	recording := recordOf(t, engine, func() { trade(t, engine, 3) })
	var reached uint64
	for n := range recording {
		done, err := replayOn(engine, recording[:n])
		if err == nil && (!done.Torn || done.Ticks < reached) || err != nil && (reached > 0 || !errors.Is(err, atoll.CodeLog)) {
			t.Fatalf("cut at byte %d: %+v and %v", n, done, err)
		}
		reached = done.Ticks

		flipped := bytes.Clone(recording)
		flipped[n] ^= 1 << (n % 8)
		if _, err := replayOn(engine, flipped); !errors.Is(err, atoll.CodeLog) {
			t.Fatalf("flipped at byte %d: %v", n, err)
		}
	}
	if reached != 3 {
		t.Errorf("without its last byte the recording has %d ticks", reached)
	}
}

type limitedWriter struct{ room int }

func (w *limitedWriter) Write(data []byte) (int, error) {
	if w.room -= len(data); w.room < 0 {
		return 0, errDiskFull
	}
	return len(data), nil
}

func TestAFileOfZerosIsRefusedAtOnce(t *testing.T) {
	zeros := bytes.NewReader(make([]byte, 1<<20))
	_, err := atoll.OpenRecording(zeros)
	if expect(t, err, atoll.CodeLog, "does not start as a log"); zeros.Len() < 1<<19 {
		t.Errorf("only %d bytes were left unread", zeros.Len())
	}
}

func TestARecordingThatFailsLeavesTheWorldRunning(t *testing.T) {
	t.Parallel()
	engine := bankEngine(t, atoll.JournalConfig{BacklogBytes: 64})
	_, err := engine.Record(t.Context(), &limitedWriter{10})
	expect(t, err, errDiskFull)
	stop, err := engine.Record(t.Context(), &limitedWriter{2000})
	check(t, err)
	_, err = engine.Record(t.Context(), io.Discard)
	expect(t, err, atoll.CodeBusy)
	trade(t, engine, 200)
	expect(t, stop(t.Context()), errDiskFull)
}

func TestCloseEndsARecording(t *testing.T) {
	t.Parallel()
	engine := bankEngine(t, atoll.JournalConfig{})
	recording := recordOf(t, engine, func() {
		check(t, errors.Join(atoll.Send(engine, deposit{ID: 1}), engine.Close(t.Context())))
	})
	if _, done, err := replayBank(t, recording); err != nil || done != (atoll.Replayed{Tick: 1, Ticks: 1, Inputs: 1, Checksums: 1}) {
		t.Errorf("replayed %+v and %v", done, err)
	}
}

func TestOldInputsFitANewType(t *testing.T) {
	t.Parallel()
	type order struct {
		Count int16
		Name  string
	}
	type purchase struct {
		Item   string
		Urgent bool
		Count  int64
	}
	old := newEngine(t, atoll.Config{}, ecs.OnInput("take", func(*ecs.Tick, *ecs.World, order) {}))
	recording := recordOf(t, old, func() { check(t, errors.Join(atoll.Send(old, order{-3, "rope"}), old.Step(t.Context()))) })

	var got purchase
	engine := newEngine(t, atoll.Config{})
	check(t, ecs.DeclareInput[purchase](engine.World(), ecs.Input{
		Name: "atoll_test.order", Changes: layout.FieldChanges{Renamed: map[string]string{"Name": "Item"}},
	}))
	check(t, engine.Add(ecs.OnInput("take", func(_ *ecs.Tick, _ *ecs.World, in purchase) { got = in })))
	if _, err := replayOn(engine, recording); err != nil || got != (purchase{"rope", false, -3}) {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestAnEnvelopeMustHoldItsInput(t *testing.T) {
	t.Parallel()
	world := newEngine(t, atoll.Config{}).World()
	if name, err := ecs.DeclareEnvelope[struct{ Input fetch }, fetch](world, "post:"); err != nil || name != "post:atoll_test.fetch" {
		t.Errorf("got %q and %v", name, err)
	}
	_, wrongField := ecs.DeclareEnvelope[struct{ Input parcel }, fetch](world, "post:")
	_, noStruct := ecs.DeclareEnvelope[int, fetch](world, "post:")
	if !errors.Is(wrongField, ecs.CodeMisuse) || !errors.Is(noStruct, ecs.CodeMisuse) {
		t.Errorf("got %v and %v", wrongField, noStruct)
	}
}

// A courier loads a parcel for each fetch. The work for "slow" ends only with its context.
type (
	fetch  struct{ Name string }
	parcel struct{ Text string }
)

type courier struct {
	works atomic.Int32
	hurry bool // "slow" is as quick as the rest
}

func (c *courier) system() ecs.System {
	return ecs.OnInput("fetch", func(t *ecs.Tick, w *ecs.World, in fetch) {
		e, err := ecs.Spawn(w, in)
		t.Check(errors.Join(err, ecs.LoadAsync(w, e, func(ctx context.Context) (parcel, error) {
			c.works.Add(1)
			switch {
			case in.Name == "missing":
				return parcel{}, errors.New("not found")
			case in.Name == "slow" && !c.hurry:
				<-ctx.Done()
			}
			return parcel{in.Name + " parcel"}, nil
		})))
		if in.Name == "unwanted" {
			w.Despawn(e)
		}
	})
}

func (c *courier) engine(t testing.TB, journal atoll.JournalConfig, more ...ecs.System) *atoll.Engine {
	t.Helper()
	engine := bankEngine(t, journal, append(more, c.system())...)
	w := engine.World()
	check(t, errors.Join(
		ecs.Declare(w, ecs.Component[fetch]{}), ecs.Declare(w, ecs.Component[parcel]{}),
		ecs.Declare(w, ecs.Component[ecs.Loading[parcel]]{}), ecs.Declare(w, ecs.Component[ecs.LoadFailed[parcel]]{})))
	_, err := engine.Recover(t.Context())
	check(t, err)
	return engine
}

// awaitParcel steps until a fetch has ended, and returns its text or why it failed.
func awaitParcel(t testing.TB, engine *atoll.Engine, name string) string {
	t.Helper()
	for w := engine.World(); ; runtime.Gosched() {
		check(t, engine.Step(t.Context()))
		check(t, engine.AwaitSafe(t.Context(), w.Tick()))
		for e := range w.Entities() {
			in, _ := ecs.Get[fetch](w, e)
			got, _ := ecs.Get[parcel](w, e)
			failed, _ := ecs.Get[ecs.LoadFailed[parcel]](w, e)
			if text := got.Text + failed.Reason; in.Name == name && text != "" {
				return text
			}
		}
	}
}

func fetchAll(t testing.TB, engine *atoll.Engine, names ...string) {
	t.Helper()
	for _, name := range names {
		check(t, atoll.Send(engine, fetch{name}))
	}
}

func TestLoadsAcrossACrash(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	journal := atoll.JournalConfig{Dir: dir, ChecksumTicks: 1, CheckpointTicks: 1 << 30}
	engine := new(courier).engine(t, journal)
	fetchAll(t, engine, "slow", "unwanted", "quick", "missing")
	awaitParcel(t, engine, "quick")
	awaitParcel(t, engine, "missing")

	// The log holds the tick that began the slow load, so its work is known.
	after := &courier{hurry: true}
	journal.Dir = crashImage(t, dir)
	recovered := after.engine(t, journal)
	if stateSum(t, recovered) != stateSum(t, engine) || after.works.Load() != 0 {
		t.Errorf("the recovered world differs, or ran %d loads", after.works.Load())
	}
	if text := awaitParcel(t, recovered, "slow"); text != "slow parcel" {
		t.Errorf("the load that was under way gave %q", text)
	}
	// Now its result is in the log, and its start before the snapshot.
	journal.Dir = crashImage(t, journal.Dir)
	if stateSum(t, new(courier).engine(t, journal)) != stateSum(t, recovered) {
		t.Error("a result whose load began before the snapshot was not replayed")
	}

	// A snapshot holds only that the entity waits.
	check(t, engine.Checkpoint(t.Context()))
	journal.Dir = crashImage(t, dir)
	recovered = new(courier).engine(t, journal)
	if text := awaitParcel(t, recovered, "slow"); !strings.Contains(text, "start it again") {
		t.Errorf("the load whose work is lost gave %q", text)
	}
	journal.Dir = crashImage(t, journal.Dir)
	if stateSum(t, new(courier).engine(t, journal)) != stateSum(t, recovered) {
		t.Error("the failure of a lost load was not logged")
	}
}

func TestAResultThatFailsItsTickIsSetAside(t *testing.T) {
	t.Parallel()
	engine := new(courier).engine(t, atoll.JournalConfig{Dir: t.TempDir()},
		ecs.Each1("unpack", func(_ *ecs.Tick, parcels ecs.Read[parcel]) {
			for _, p := range parcels {
				if p.Text == "ticking parcel" {
					panic("boom")
				}
			}
		}))
	fetchAll(t, engine, "ticking", "quick")
	if bad, good := awaitParcel(t, engine, "ticking"), awaitParcel(t, engine, "quick"); bad != "the result failed a tick, and was set aside" || good != "quick parcel" {
		t.Errorf("got %q and %q", bad, good)
	}
}

const goldenLog = "testdata/format1.log"

// The golden log has every kind of frame and arrival.
func TestGoldenLog(t *testing.T) {
	t.Parallel()
	if *rewriteLog {
		engine := new(courier).engine(t, atoll.JournalConfig{ChecksumTicks: 4})
		trade(t, engine, 2)
		check(t, os.WriteFile(goldenLog, recordOf(t, engine, func() {
			fetchAll(t, engine, "unwanted", "quick", "missing")
			awaitParcel(t, engine, "quick")
			awaitParcel(t, engine, "missing")
			ecs.Drain[opened](engine.World(), nil)
			trade(t, engine, 20-int(engine.World().Tick()))
			ecs.Drain[opened](engine.World(), nil)
		}), 0o600))
	}
	recording, err := os.ReadFile(goldenLog)
	check(t, err)
	var c courier
	engine := c.engine(t, atoll.JournalConfig{})
	done, err := replayOn(engine, recording)
	check(t, err)
	if done.Tick != 20 || done.Checksums != 6 || done.Torn || accountsOf(t, engine)[20] != 20 || c.works.Load() != 0 {
		t.Errorf("replayed %+v, with %d loads run", done, c.works.Load())
	}
	if text := awaitParcel(t, engine, "missing"); text != "not found" {
		t.Errorf("the load that failed gave %q", text)
	}
}
