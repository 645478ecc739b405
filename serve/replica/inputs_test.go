package replica

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

var writeLog = flag.String("write-log", "", "write a room's recording to this `file`, for a new format; an old one is never rewritten")

func TestInputsOfSeveralTypesKeepTheirOrder(t *testing.T) {
	t.Parallel()
	type (
		Left  struct{ N int }
		Right struct{ N int }
	)
	var got, want []int
	engine := newEngine(t, engineConfig())
	check(t, errors.Join(
		OnInput(engine, func(_ *ecs.Tick, _ *ecs.World, _ ecs.Entity, in Left) { got = append(got, in.N) }),
		OnInput(engine, func(_ *ecs.Tick, _ *ecs.World, _ ecs.Entity, in Right) { got = append(got, in.N) })))
	random, seated := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for n := range 1000 {
		id, choice := string(rune('a'+random.IntN(26))), random.IntN(20)
		switch {
		case choice == 0:
			check(t, engine.Step(t.Context()))
		case choice == 1:
			seated[id] = true
			check(t, Seat(engine, id))
		case choice%2 == 0:
			check(t, SendAs(engine, id, Left{n}))
		default:
			check(t, SendAs(engine, id, Right{n}))
		}
		if choice > 1 && seated[id] {
			want = append(want, n)
		}
	}
	if check(t, engine.Step(t.Context())); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("applied %v, want %v", got, want)
	}
	wantCode(t, SendAs(engine, "a", Spot{}), CodeModel)
}

type Walk struct{ DX, DY, Hops int16 }

// walking returns an engine whose members each have the sum of their inputs.
func walking[T any](t *testing.T, declared ecs.Input, distance func(T) float32) *atoll.Engine {
	engine := newEngine(t, engineConfig())
	check(t, errors.Join(ecs.DeclareInput[T](engine.World(), declared), OnInput(engine, func(t *ecs.Tick, w *ecs.World, member ecs.Entity, input T) {
		spot, _ := ecs.Get[Spot](w, member)
		t.Check(ecs.Set(w, member, Spot{spot.X + distance(input)}))
	})))
	wantCode(t, ecs.DeclareInput[T](engine.World(), declared), ecs.CodeComponent)
	return engine
}

func (w Walk) distance() float32 { return float32(100*w.DX + w.DY) }

// recordWalks has every sort of input that a room logs. It leaves two members, at 1501 and 207.
func recordWalks(t *testing.T) []byte {
	var log bytes.Buffer
	engine, ctx := walking(t, ecs.Input{}, Walk.distance), patient(t)
	stop, err := engine.Record(ctx, &log)
	check(t, err)
	run(t, engine)
	s := newSite(t, Config{}, only(engine))
	ann, bob := s.join("den?id=ann"), s.join("den?id=bob")
	check(t, errors.Join(Seat(engine, "bot"), SendAs(engine, "bot", Walk{2, 7, 1}), Send(ann.Client, Walk{15, 1, 1}), bob.Close(ctx)))
	ann.submit(t, 1)
	ann.down.Store(true)
	ann.cut()
	eventually(t, "ann is away", func() (away bool) {
		s.view(func(w *ecs.World) error {
			member, _ := ecs.Get[Member](w, ann.Self())
			away = !member.Here
			return nil
		})
		return away
	})
	ann.down.Store(false)
	ann.submit(t, 2)
	check(t, stop(ctx))
	return log.Bytes()
}

func wantWalks(t *testing.T, engine *atoll.Engine, log io.Reader) {
	t.Helper()
	recording, err := atoll.OpenRecording(log)
	check(t, err)
	replayed, err := engine.Replay(t.Context(), recording)
	check(t, err)
	var spots []float32
	for e := range engine.World().Entities() {
		spot, _ := ecs.Get[Spot](engine.World(), e)
		spots = append(spots, spot.X)
	}
	if slices.Sort(spots); replayed.Checksums == 0 || !slices.Equal(spots, []float32{207, 1501}) {
		t.Errorf("members are at %v after %+v", spots, replayed)
	}
}

func TestALaterBuildReadsARoomsLog(t *testing.T) {
	t.Parallel()
	log := recordWalks(t)
	if *writeLog != "" {
		check(t, os.WriteFile(*writeLog, log, 0o666))
	}
	type Walk struct {
		Run    bool
		Hops   int16
		DY, DX int64
	}
	wantWalks(t, walking(t, ecs.Input{}, func(w Walk) float32 { return float32(100*w.DX + w.DY) }), bytes.NewReader(log))

	type Stride struct{ East, DY int16 }
	former := ecs.Input{Name: "replica.Walk", Changes: layout.FieldChanges{Renamed: map[string]string{"DX": "East"}, Dropped: []string{"Hops"}}}
	wantWalks(t, walking(t, former, func(s Stride) float32 { return float32(100*s.East + s.DY) }), bytes.NewReader(log))
}

func TestARoomsLogOfFormat1IsReplayed(t *testing.T) {
	t.Parallel()
	log, err := os.ReadFile("testdata/room-1.log")
	check(t, err)
	wantWalks(t, walking(t, ecs.Input{}, Walk.distance), bytes.NewReader(log))
}

func TestRoomsThatDifferInCaseHaveFoldersThatDifferInMore(t *testing.T) {
	t.Parallel()
	config := engineConfig()
	config.Journal.Dir = t.TempDir()
	s := newSite(t, Config{}, Local(config, setup))
	s.join("den")
	s.join("Den")
	folders, err := os.ReadDir(config.Journal.Dir)
	if err != nil || len(folders) != 2 || folders[0].Name() != "!den" || folders[1].Name() != "den" {
		t.Errorf("got %v and %v", folders, err)
	}
}

func TestABadEngineConfigIsRefusedAtOnce(t *testing.T) {
	_, err := NewHandler(Config{}, Local(atoll.Config{ECS: ecs.Config{RangeSize: 100}}, setup))
	wantCode(t, err, diagnostics.CodeBadSetting)
}

func TestAPointerIsNoInput(t *testing.T) {
	if err := Send(&Client{}, &Add{}); err == nil || !strings.Contains(err.Error(), "as a value, not as a *replica.Add") {
		t.Errorf("got %v", err)
	}
}
