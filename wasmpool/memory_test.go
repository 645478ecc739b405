package wasmpool_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/atoll/atoll/diagnostics"
	"github.com/atoll/atoll/internal/debug"
	"github.com/atoll/atoll/layout"
	"github.com/atoll/atoll/wasmpool"
	"github.com/atoll/atoll/wasmpool/internal/wasmtest"
)

func (s subject) arena(size uint32) *wasmpool.Arena {
	s.tb.Helper()
	return got(wasmpool.NewArena(s.Memory(), got(s.Memory().Grow(size))(s.tb), size))(s.tb)
}

func TestViewSurvivesGrowth(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	view := got(wasmpool.AllocView[int32](s.arena(64), 4))(t)
	copy(view.Values(), []int32{1, 2, 3, 4})
	tail, before := view.Slice(2, 4), &view.Values()[0]

	var sizes [][2]uint32
	stop := s.Memory().OnGrow(func(oldSize, newSize uint32) {
		sizes = append(sizes, [2]uint32{oldSize / wasmpool.PageBytes, newSize / wasmpool.PageBytes})
		view.Values()[0] *= 10
	})
	s.call("grow", 100)
	s.call("grow", 0)
	got(s.Memory().Grow(1))(t)
	stop()
	s.call("grow", 1)

	tail.Values()[1] = 40
	if before == &view.Values()[0] {
		t.Fatal("the memory did not move")
	}
	if !slices.Equal(view.Values(), []int32{100, 2, 3, 40}) || s.call("load", uint64(tail.Address())+4) != 40 {
		t.Errorf("got %v", view.Values())
	}
	if !slices.Equal(sizes, [][2]uint32{{3, 103}, {103, 104}}) {
		t.Errorf("the listener saw %v", sizes)
	}
}

func TestStructsLieAsInC(t *testing.T) {
	type particle struct {
		Kind  uint8
		Mass  float64
		At    struct{ X, Y, Z float32 }
		Tags  [3]uint16
		Alive bool
		ID    int64
		Last  int8
	}
	s := openSubject(t, "library", wasmpool.Config{})
	view := got(wasmpool.AllocView[particle](s.arena(256), 2))(t)
	c, err := layout.Of[particle]().C()
	if inC := s.call("describe", uint64(view.Slice(1, 2).Address())); err != nil || int(inC) != c.Size*100+c.Align {
		t.Errorf("C says %d, and Go %d and %d: %v", inC, c.Size, c.Align, err)
	}
	if want := (particle{1, 2.5, struct{ X, Y, Z float32 }{3, 4, 5}, [3]uint16{6, 7, 8}, true, -9, 10}); view.Values()[1] != want {
		t.Errorf("got %+v", view.Values()[1])
	}
}

func TestBadViews(t *testing.T) {
	m := openSubject(t, "library", wasmpool.Config{}).Memory()
	type named struct{ Inner [2]struct{ Name string } }
	failsWith(t, errorOf(wasmpool.NewView[named](m, 0, 1)), wasmpool.CodeBadType, "named.Inner[0].Name")
	failsWith(t, errorOf(wasmpool.NewView[struct{ N int }](m, 0, 1)), wasmpool.CodeBadType, ".N", "size differs")
	failsWith(t, errorOf(wasmpool.NewView[*int32](m, 0, 1)), wasmpool.CodeBadType)
	failsWith(t, errorOf(wasmpool.NewView[struct{}](m, 0, 1)), wasmpool.CodeBadType)
	failsWith(t, errorOf(wasmpool.NewView[float64](m, 4, 1)), wasmpool.CodeBadPointer, "multiple of 8")
	failsWith(t, errorOf(wasmpool.NewView[float64](m, 8, 1<<29)), wasmpool.CodeBadPointer) // wraps to 0 in 32 bits
	failsWith(t, errorOf(wasmpool.NewView[int32](m, m.Size(), 1)), wasmpool.CodeBadPointer)
	if empty := got(wasmpool.NewView[int32](m, m.Size(), 0))(t); empty.Values() != nil || empty.Slice(0, 0).Len() != 0 {
		t.Error("an empty view has values")
	}
}

func TestModuleWithoutMemory(t *testing.T) {
	m := instantiate(t, got(openLoader(t, wasmpool.Config{}).Load(t.Context(), wasmtest.Module{}.Bytes()))(t), wasmpool.InstanceConfig{}).Memory()
	failsWith(t, errorOf(m.Bytes(0, 1)), wasmpool.CodeBadPointer)
	failsWith(t, errorOf(m.Grow(1)), wasmpool.CodeNoRoom)
}

func TestStrings(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	m, arena := s.Memory(), s.arena(16)
	const text = "añ😀"
	address := got(arena.AllocString(text))(t)
	if back := got(m.ReadString(address, uint32(len(text))+1))(t); back != text+"\x00" {
		t.Errorf("got %q", back)
	}
	failsWith(t, errorOf(m.ReadString(address, 2)), wasmpool.CodeBadPointer, "not UTF-8")
	failsWith(t, errorOf(arena.AllocString("\xff")), wasmpool.CodeBadPointer, "not UTF-8")
	failsWith(t, errorOf(arena.AllocString("12345678")), wasmpool.CodeNoRoom)
	failsWith(t, m.WriteString(m.Size()-1, "ab"), wasmpool.CodeBadPointer)
	if arena.Used() != 8 || got(m.Bytes(m.Size()-1, 1))(t)[0] != 0 {
		t.Errorf("a refusal changed something; %d bytes are used", arena.Used())
	}
}

func TestArena(t *testing.T) {
	m := openSubject(t, "library", wasmpool.Config{}).Memory()
	arena := got(wasmpool.NewArena(m, 2049, 63))(t)
	alloc := func(size, align, want uint32) {
		t.Helper()
		if address := got(arena.Alloc(size, align))(t); address != want {
			t.Errorf("got %d, want %d", address, want)
		}
	}
	alloc(1, 4, 2052)
	early := arena.Mark()
	alloc(9, 8, 2056)
	late := arena.Mark()
	alloc(32, 16, 2080)
	failsWith(t, errorOf(arena.Alloc(1, 1)), wasmpool.CodeNoRoom, "0 of its 63 bytes")
	arena.Rewind(early)
	arena.Rewind(late)
	failsWith(t, errorOf(arena.Alloc(1<<32-1, 4)), wasmpool.CodeNoRoom)
	failsWith(t, errorOf(arena.Alloc(1, 3)), diagnostics.CodeBadSetting)
	alloc(4, 4, 2056)
	if arena.Rewind(wasmpool.Watermark{}); arena.Used() != 0 || arena.Peak() != 63 {
		t.Errorf("%d used, %d at the peak", arena.Used(), arena.Peak())
	}
	alloc(63, 1, 2049)
	arena.Rewind(wasmpool.Watermark{})
	failsWith(t, errorOf(wasmpool.NewArena(m, 1<<32-8, 16)), wasmpool.CodeBadPointer)
	if n := testing.AllocsPerRun(10, func() {
		view, _ := wasmpool.AllocView[[2]float32](arena, 2)
		view.Values()[1] = [2]float32{1, 2}
		arena.Rewind(wasmpool.Watermark{})
	}); n != 0 && !debug.Enabled {
		t.Errorf("a view allocates %v times", n)
	}
}

// The guest here writes anything into any block, free or not.
func TestBlockPoolAgainstAModel(t *testing.T) {
	s := openSubject(t, "library", wasmpool.Config{})
	arena := s.arena(1 << 16)
	rapid.Check(t, func(r *rapid.T) {
		arena.Rewind(wasmpool.Watermark{})
		start, count := got(arena.Alloc(0, 16))(t), rapid.Uint32Range(1, 70).Draw(r, "count")
		pool := got(wasmpool.NewBlockPool(arena, 20, 16, count))(t)
		anyAddress := rapid.Map(rapid.Uint32Range(0, 2*count+1), func(n uint32) uint32 { return start + 16*n })
		taken, spoiled := map[uint32]bool{}, false
		r.Repeat(map[string]func(*rapid.T){
			"alloc": func(r *rapid.T) {
				address, err := pool.Alloc()
				if err != nil && spoiled {
					address, err = pool.Alloc()
					spoiled = len(taken) == int(count)
				}
				if (err != nil) != (len(taken) == int(count)) {
					r.Fatalf("with %d taken: %v", len(taken), err)
				}
				if err == nil && (taken[address] || (address-start)%32 != 0 || address-start >= 32*count) {
					r.Fatalf("got %d", address)
				} else if err == nil {
					taken[address] = true
				}
			},
			"free": func(r *rapid.T) {
				address := anyAddress.Draw(r, "address")
				if err := pool.Free(address); (err == nil) != taken[address] {
					r.Fatalf("freeing %d: %v", address, err)
				}
				delete(taken, address)
			},
			"spoil": func(r *rapid.T) {
				got(wasmpool.NewView[uint32](s.Memory(), anyAddress.Draw(r, "at"), 1))(t).Values()[0] = anyAddress.Draw(r, "link")
				spoiled = true
			},
			"": func(r *rapid.T) {
				if pool.Used() != len(taken) {
					r.Fatalf("%d of %d are used, want %d", pool.Used(), count, len(taken))
				}
			},
		})
	})
	failsWith(t, errorOf(wasmpool.NewBlockPool(arena, 1<<20, 16, 1<<20)), wasmpool.CodeNoRoom)
	failsWith(t, errorOf(wasmpool.NewBlockPool(arena, 8, 0, 1)), diagnostics.CodeBadSetting, "align")
}
