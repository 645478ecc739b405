package wasmpool_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/internal/guests"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/linalg"
	"github.com/atoll/atoll/wasmpool"
)

func positionAs[T any]() layout.Port {
	return layout.Port{Name: "game.Position", Type: layout.Of[T](), Access: layout.Write}
}

func TestALayoutThatDiffersIsRefusedByField(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{})
	position, velocity := guests.Move.Ports[0], guests.Move.Ports[1]
	type widened struct {
		X float32
		Y float64
	}
	type named struct {
		linalg.Vec3
		Name string
	}
	for phrase, ports := range map[string][]layout.Port{
		`field "Y:f64@8" where the guest has "Y:f32@4"`: {positionAs[widened](), velocity},
		`field "Z:f32@4" where the guest has "Y:f32@4"`: {positionAs[struct{ X, Z, Y float32 }](), velocity},
		`field "W:f32@12", which the guest lacks`:       {positionAs[linalg.Vec4](), velocity},
		`the guest has the field "Z:f32@8"`:             {positionAs[linalg.Vec2](), velocity},
		"named.Name is a string":                        {positionAs[named](), velocity},
		`port 0: the host has "read Velocity 12"`:       {velocity, position},
		`declares "read Velocity`:                       {position},
		"port 2: it lacks despawn":                      {position, velocity, {Access: layout.Despawn}},
		`"game.Mass" needs a Type`:                      {{Name: "game.Mass"}},
		"just after a lookup":                           {position, {Access: layout.Holders}},
		"access 99 is unknown":                          {{Access: 99}},
		"past the limit of 256":                         make([]layout.Port, wasmpool.MaxPorts+1),
	} {
		failsWith(t, errorOf(pool.Kernel(t.Context(), wasmpool.Contract{Name: "move", Ports: ports})), wasmpool.CodeBadKernel, `"move"`, phrase)
	}
	for name, phrase := range map[string]string{"mvoe": "the nearest is move", "move_layout": "must as (i32)", "a b": "ASCII letters"} {
		failsWith(t, errorOf(pool.Kernel(t.Context(), wasmpool.Contract{Name: name})), wasmpool.CodeBadKernel, phrase)
	}
	pool.kernel(wasmpool.Contract{Name: "move", Ports: []layout.Port{positionAs[linalg.Vec3](), velocity}})
}

func TestAGuestOfAnotherABIIsRefusedByVersion(t *testing.T) {
	pool := openPool(t, guests.C, wasmpool.PoolConfig{})
	pool.kernel(guests.Move)
	for name, phrase := range map[string]string{
		"atoll_abi_2": `is built for version "2" of the guest ABI, and this release has version 1`,
		"other_abi_1": "does not export atoll_abi_1",
	} {
		binary := bytes.ReplaceAll(guests.C, []byte("atoll_abi_1"), []byte(name))
		failsWith(t, pool.reload(binary), wasmpool.CodeBadKernel, phrase)
		failsWith(t, errorOf(openPool(t, binary, wasmpool.PoolConfig{}).Kernel(t.Context(), guests.Move)), wasmpool.CodeBadKernel, phrase)
	}
}

func TestAGuestWithoutALayoutIsToldTheText(t *testing.T) {
	pool := openPool(t, bytes.ReplaceAll(guests.C, []byte("move_layout"), []byte("move_layuot")), wasmpool.PoolConfig{})
	failsWith(t, errorOf(pool.Kernel(t.Context(), guests.Move)), wasmpool.CodeBadKernel, `"write Position 12 X:f32@0`, `move_layout`)
}

func TestTheGuestsHeaderIsCurrent(t *testing.T) {
	want := got(wasmpool.Header(guests.Move, guests.Attract, guests.Hunt, guests.Gamble, guests.Appraise))(t)
	if !bytes.Equal(got(os.ReadFile("../examples/guests/c/kernels.h"))(t), want) {
		t.Error("../examples/guests/c/kernels.h is out of date; run go generate")
	}
	failsWith(t, errorOf(wasmpool.Header(guests.Move, guests.Move)), wasmpool.CodeBadKernel, "another kernel")
}

type (
	ledgerMatrix [2][3]int16
	ledgerTag    struct{}
	ledger       struct {
		Open   bool
		double float64
		_      [3]uint8
		Grid   ledgerMatrix
		Lines  [2]struct {
			Tag   uint8
			Owner ecs.Entity
		}
		Total int
	}
	ledgerBundle struct {
		ecs.Bundle
		Tag ledgerTag
		guests.Position
		guests.Velocity
	}
)

// The header asserts every offset, so C's compiler is the reference.
func TestClangAgreesWithTheHeaderOfAwkwardTypes(t *testing.T) {
	contract := wasmpool.Contract{Name: "audit", Ports: []layout.Port{
		layout.PortOf[ledger](layout.Write),
		layout.PortOf[ledgerTag](layout.Read),
		{Name: "rows", Type: layout.Of[[4]float32](), Access: layout.Read},
		layout.PortOf[float64](layout.Resource),
		layout.PortOf[ledgerBundle](layout.Spawn),
		layout.PortOf[ledgerTag](layout.Claim),
	}}
	source := string(got(wasmpool.Header(contract))(t)) + `
		void audit(const audit_frame *f) {
			for (uint32_t i = 0; i < f->rows; i++) {
				ledger *l = &f->ledger[i];
				l->Grid[1][2] = f->rows_2[i][3], l->double_2 = *f->float64, l->Total = l->Lines[1].Owner;
				audit_claim_ledger_tag(audit_spawn_ledger_bundle(&(ledgerBundle){.Velocity = {.Z = 5}}));
			}
		}`
	binary := clang(t, "clang --target=wasm32 -O1 -nostdlib -mbulk-memory -Wl,--no-entry -o guest.wasm audit.c", map[string][]byte{"audit.c": []byte(source)})

	w := openWorld(t)
	rows := got(w.Define("rows", layout.Of[[4]float32]()))(t)
	var want ledger
	want.Lines[1].Owner = 1 << 40
	e := got(ecs.Spawn(w, want))(t)
	succeeds(t, ecs.Set(w, e, ledgerTag{}))
	succeeds(t, rows.Set(e, layout.ColumnOf([][4]float32{{3: 7}})))
	succeeds(t, ecs.SetResource(w, 0.5))
	succeeds(t, w.Add(ecs.OnKernel("audit", openPool(t, binary, wasmpool.PoolConfig{}).kernel(contract))))
	succeeds(t, w.Step(t.Context(), 1))
	want.Grid[1][2], want.double, want.Total = 7, 0.5, 1<<40
	var speed float32
	for e := range w.Entities() {
		velocity, _ := ecs.Get[guests.Velocity](w, e)
		speed += velocity.Z
	}
	if l, _ := ecs.Get[ledger](w, e); l != want || speed != 5 {
		t.Errorf("got %+v and a spawn of speed %v, want %+v and 5", l, speed, want)
	}
}
