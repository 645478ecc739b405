package gpu

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rs/zerolog"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/linalg"
)

type (
	Place struct{ linalg.Vec3 }
	Speed struct{ linalg.Vec3 }
	Wind  struct{ linalg.DVec3 }
	Still struct{}

	flyer struct {
		ecs.Bundle
		Place
		Speed
	}
)

var fly = Program{
	Name:   "fly",
	Source: `fn update(row: u32) { set_place(row, place(row) + (speed(row) + wind()) * tick.step); }`,
	Ports:  []Port{Write[Place]("place"), Resource[Wind]("wind"), Read[Speed]("speed")},
}

// stage is a world whose systems may run on the GPU.
type stage struct {
	*testing.T
	*ecs.World
	systems *Systems
}

func newStage(t *testing.T, config ecs.Config) stage {
	t.Helper()
	ctx, system := context.WithoutCancel(t.Context()), must(actors.NewSystem(actors.Config{Logger: new(zerolog.Nop())}))
	t.Cleanup(func() { noError(t, system.Close(ctx)) })
	actor, err := Spawn(ctx, system, Config{})
	needGPU(t, err)
	s := stage{t, must(ecs.NewWorld(config)), must(NewSystems(ctx, actor, ClientConfig{Name: "world"}))}
	t.Cleanup(func() {
		noError(t, s.Close(ctx))
		noError(t, s.systems.Close(ctx))
	})
	noError(t, ecs.SetResource(s.World, Wind{}))
	return s
}

func (s stage) add(p Program, options ...ecs.Option) *Kernel {
	s.Helper()
	kernel, err := s.systems.Compile(s.Context(), p)
	noError(s.T, err)
	noError(s.T, s.Add(ecs.OnKernel(p.Name, kernel, options...)))
	return kernel
}

func (s stage) step(ticks int) {
	s.Helper()
	for range ticks {
		noError(s.T, s.Step(s.Context(), 0.5))
	}
}

func (s stage) stats() (stats Stats) {
	noError(s.T, s.systems.do(func(d *Device) error {
		stats = d.Stats()
		return nil
	}))
	return stats
}

// TestASystemInWGSLEqualsOneInGo uses whole numbers, for which floats are exact.
func TestASystemInWGSLEqualsOneInGo(t *testing.T) {
	inGo := ecs.Each3("fly", func(t *ecs.Tick, places ecs.Write[Place], speeds ecs.Read[Speed], wind ecs.Resource[Wind]) {
		for i := range places {
			places[i].AddScaled(speeds[i].Plus(linalg.Vec3{X: float32(wind.Value.X)}), float32(t.Step))
		}
	}, ecs.Without[Still]{})
	turnover := ecs.Each3("turnover", func(t *ecs.Tick, places ecs.Read[Place], s ecs.Spawner[flyer], d ecs.Despawner) {
		d.Despawn(t.Entity(0))
		s.Spawn(flyer{Speed: Speed{linalg.Vec3{Y: float32(int(places[0].X) % 8)}}})
	}, ecs.Every(5))
	run := func(seed uint64, add func(stage)) (sums []ecs.Checksum) {
		s := newStage(t, ecs.Config{RangeSize: 64, Shards: 2})
		noError(t, ecs.Declare(s.World, ecs.Component[Speed]{Sparse: seed == 1}))
		add(s)
		noError(t, s.Add(turnover))
		random := rand.New(rand.NewPCG(seed, 0))
		for tick := range 24 {
			for range random.IntN(3) / 2 * 100 {
				e := must(ecs.Spawn(s.World, flyer{Speed: Speed{linalg.Vec3{X: float32(random.IntN(9)), Z: -2}}}))
				noError(t, []func() error{
					func() error { return nil },
					func() error { return ecs.Set(s.World, e, Still{}) },
					func() error { return ecs.SpawnN(s.World, 1, Place{}) },
				}[random.IntN(3)]())
			}
			noError(t, ecs.SetResource(s.World, Wind{linalg.DVec3{X: float64(tick)}}))
			if s.step(1); tick%6 == 5 {
				sums = append(sums, must(s.Checksum()))
			}
		}
		return sums
	}
	for seed := range uint64(2) {
		got := run(seed, func(s stage) { s.add(fly, ecs.Without[Still]{}) })
		if want := run(seed, func(s stage) { noError(t, s.Add(inGo)) }); !slices.Equal(got, want) {
			t.Errorf("seed %d: got checksums %v, want %v", seed, got, want)
		}
	}
}

func TestColumnsStayOnTheDevice(t *testing.T) {
	s := newStage(t, ecs.Config{})
	kernel := s.add(fly)
	s.add(Program{
		Name:   "thrust",
		Source: `fn update(row: u32) { set_speed(row, speed(row) + vec3f(0, 0, f32(tick.number))); }`,
		Ports:  []Port{Write[Speed]("speed")},
	})
	const n, column = 10_000, 10_000 * 12
	e := must(ecs.SpawnAll(s.World, slices.Repeat([]flyer{{Speed: Speed{linalg.Vec3{X: 2}}}}, n)))[n-1]
	s.step(20)
	if stats := s.stats(); stats.UploadedBytes/column != 2 || stats.ReadBytes != 0 {
		t.Errorf("after 20 ticks, %d bytes went up and %d down", stats.UploadedBytes, stats.ReadBytes)
	}
	if total := must(Sum[Speed](kernel, "speed")); total.Vec3 != (linalg.Vec3{X: 2 * n, Z: 210 * n}) {
		t.Errorf("the speeds add up to %v", total)
	}
	place, _ := ecs.Get[Place](s.World, e)
	if stats := s.stats(); place.Vec3 != (linalg.Vec3{X: 20, Z: 665}) || stats.ReadBytes/column != 1 {
		t.Errorf("got %v, and %d bytes came down", place, stats.ReadBytes)
	}
	before := s.stats()
	if allocations := testing.AllocsPerRun(200, func() { s.step(1) }); allocations != 0 && !debug.Enabled {
		t.Errorf("a tick takes %v allocations", allocations)
	}
	if after := s.stats(); after.Objects != before.Objects || after.UploadedBytes-before.UploadedBytes > column {
		t.Errorf("steady ticks changed %+v to %+v", before, after)
	}
}

func TestComponentsKeepTheirValues(t *testing.T) {
	type (
		Ball struct {
			Centre linalg.Vec3
			Radius float32
		}
		Rod   struct{ From, To linalg.Vec3 }
		Mixed struct {
			Count int32
			Wide  [2]float64
			Owner ecs.Entity
		}
		all struct {
			ecs.Bundle
			Ball
			Rod
			Mixed
		}
	)
	s := newStage(t, ecs.Config{})
	s.add(Program{
		Name: "turn", Lanes: 2, Block: 3,
		Source: `fn update(first: u32, count: u32, lane: u32) {
			for (var row = first + lane; row < first + count; row += 2u) {
				set_ball(row, Ball(ball(row).Centre.zxy, ball(row).Radius + f32(winds_len()) * winds(1u).y));
				set_rod(row, Rod(rod(row).To, rod(row).From));
				let m = mixed(row);
				set_mixed(row, Mixed(-m.Count, array(m.Wide[1], m.Wide[0]), m.Owner.yx));
			}
		}`,
		Ports: []Port{Write[Ball]("ball"), Write[Rod]("rod"), Write[Mixed]("mixed"), Lookup[Wind]("winds")},
	})
	var given, want []all
	for i := range int32(7) {
		f := float32(10 * i)
		a, b := linalg.Vec3{X: f + 1, Y: f + 2, Z: f + 3}, linalg.Vec3{X: f + 4, Y: f + 5, Z: f + 6}
		given = append(given, all{Ball: Ball{a, f}, Rod: Rod{a, b}, Mixed: Mixed{i, [2]float64{0.25, float64(f)}, 3<<32 | 9}})
		want = append(want, all{Ball: Ball{linalg.Vec3{X: a.Z, Y: a.X, Z: a.Y}, f + 200}, Rod: Rod{b, a}, Mixed: Mixed{-i, [2]float64{float64(f), 0.25}, 9<<32 | 3}})
	}
	entities := must(ecs.SpawnAll(s.World, given))
	must(ecs.SpawnAll(s.World, []Wind{{}, {linalg.DVec3{Y: 100}}}))
	s.step(1)
	for i, e := range entities {
		var got all
		got.Ball, _ = ecs.Get[Ball](s.World, e)
		got.Rod, _ = ecs.Get[Rod](s.World, e)
		if got.Mixed, _ = ecs.Get[Mixed](s.World, e); got != want[i] {
			t.Errorf("got %v, want %v", got, want[i])
		}
	}
}

func TestEveryRowIsProcessed(t *testing.T) {
	type Cell struct{ linalg.Vec4 }
	// The third is one row past a dispatch of 64 lanes, and the fourth one past a
	// binding of 128 MiB.
	for _, rows := range []int{0, 1, 4_194_241, 8_388_609} {
		t.Run(fmt.Sprint(rows), func(t *testing.T) {
			if rows > 1 && (testing.Short() || debug.Enabled) {
				t.Skip("slow")
			}
			s := newStage(t, ecs.Config{})
			s.add(Program{
				Name: "count", Lanes: 64, Ports: []Port{Write[Cell]("cell")},
				Source: `fn update(row: u32) { set_cell(row, vec4f(cell(row).x, cell(row).y + cell(row).x + 1, 0, 0)); }`,
			})
			noError(t, ecs.SpawnN(s.World, rows, Cell{}))
			query, n := must(ecs.NewQuery[ecs.Write[Cell]](s.World)), 0
			for _, row := range query.Rows() {
				(*row.Columns)[row.Index].X = float32(n)
				n++
			}
			s.step(1)
			n = 0
			for _, row := range query.Rows() {
				if n++; (*row.Columns)[row.Index].Y != float32(n) {
					t.Fatalf("row %d holds %v", n-1, (*row.Columns)[row.Index])
				}
			}
			if n != rows {
				t.Fatalf("got %d rows", n)
			}
		})
	}
}

func TestBadProgramsAreRefused(t *testing.T) {
	s := newStage(t, ecs.Config{})
	for _, c := range []struct {
		program Program
		code    diagnostics.Code
		words   string
	}{
		{Program{Source: "fn update(row: u32) {\n\tlet p = plaice(row);\n}", Ports: fly.Ports}, CodeShader, "line 2, column 10"},
		{Program{Source: "fn update(row: u32) { set_speed(row, vec3f()); }", Ports: fly.Ports}, CodeShader, "set_speed"},
		{Program{Ports: fly.Ports}, CodeShader, "update"},
		{Program{Ports: []Port{Read[struct{ Name string }]("names")}}, CodeMisuse, ".Name is a string"},
		{Program{Ports: []Port{Read[Place]("a"), Read[Speed]("a")}}, CodeMisuse, "a name of its own"},
		{Program{Source: fly.Source, Ports: fly.Ports, Lanes: 1 << 20}, CodeShader, "bad"},
	} {
		c.program.Name = "bad"
		wantError(t, errorOf(s.systems.Compile(t.Context(), c.program)), c.code, c.words)
	}
	s.add(fly)
	must(ecs.Spawn(s.World, flyer{}))
	s.step(1)
}

func TestALostDevice(t *testing.T) {
	s := newStage(t, ecs.Config{})
	s.add(fly)
	e := must(ecs.Spawn(s.World, flyer{Speed: Speed{linalg.Vec3{X: 2}}}))
	lose := func() {
		_ = s.systems.do(func(d *Device) error {
			d.Lose("test")
			return nil
		})
	}
	s.step(1)
	// With the host up to date, nothing is lost and the world goes on.
	ecs.Get[Place](s.World, e)
	lose()
	s.step(2)
	if place, _ := ecs.Get[Place](s.World, e); place.X != 3 {
		t.Errorf("got %v", place)
	}
	s.step(1)
	lose()
	wantError(t, s.Step(t.Context(), 1), CodeLost, "Place", `"fly"`)
	wantError(t, errorOf(s.Checksum()), ecs.CodeHalted)
}
