package ecs_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/zeebo/xxh3"

	"github.com/atoll/atoll/ecs"
)

var writeGolden = flag.String("golden", "", "write the colony's snapshot to this `file`, for a new format")

func grownColony(t *testing.T) *colony {
	c := newColony(t, sharded(2)).found(t)
	step(t, c.World, 14)
	return c
}

// The files are never written again: each is what some release saved.
func TestGoldenSnapshots(t *testing.T) {
	if *writeGolden != "" {
		check(t, os.WriteFile(*writeGolden, save(t, grownColony(t).World), 0o666))
	}
	for _, name := range []string{"colony-1.atoll"} {
		loaded, straight := newColony(t, sharded(3)), grownColony(t)
		check(t, loadInto(t, loaded.World, must(os.ReadFile("testdata/"+name)), ecs.Migration{}))
		step(t, loaded.World, 10)
		step(t, straight.World, 10)
		sameState(t, name, loaded.World, straight.World)
	}
}

func TestSummary(t *testing.T) {
	c := grownColony(t)
	file := save(t, c.World)
	in := bytes.NewBuffer(append(slices.Clone(file), "more"...))
	snapshot := must(ecs.ReadSnapshot(in))
	equal(t, "left unread", in.String(), "more")
	summary, roles := snapshot.Summary(), map[string]int{}
	for _, content := range summary.Contents {
		roles[content.Role]++
		if content.Name == "ecs_test.Ant" {
			equal(t, "ants", content.Count, c.Len())
		}
	}
	equal(t, "roles", len(roles), 6)
	equal(t, "outline", [...]int{summary.Format, summary.Bytes, int(summary.Tick), summary.Entities}, [...]int{1, len(file), 14, c.Len()})
	equal(t, "model", snapshot.Label().Model, "test")
}

func TestDamageAtAnyByteIsRefused(t *testing.T) {
	file := save(t, grownColony(t).World)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range file {
		_, err := ecs.ReadSnapshot(bytes.NewReader(file[:i]))
		refused(t, err, ecs.CodeSnapshot)
		flipped := slices.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		_, err = ecs.ReadSnapshot(bytes.NewReader(flipped))
		refused(t, err, ecs.CodeSnapshot)
	}
	runtime.ReadMemStats(&after)
	if each := int(after.TotalAlloc-before.TotalAlloc) / len(file); each > 1<<20 {
		t.Errorf("a refusal allocates %d bytes", each)
	}
	file[len(ecs.SnapshotMagic)]++
	_, err := ecs.ReadSnapshot(bytes.NewReader(file))
	refused(t, err, ecs.CodeSnapshot, "format 2", "newer")
}

func TestALengthAloneAllocatesLittle(t *testing.T) {
	head := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, 1<<30), 1<<30)
	head = append(head, make([]byte, 8)...)
	file := binary.LittleEndian.AppendUint32(append(pack(nil), head...), uint32(xxh3.Hash(head)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := ecs.ReadSnapshot(bytes.NewReader(file))
	runtime.ReadMemStats(&after)
	refused(t, err, ecs.CodeSnapshot, "cut short")
	if n := after.TotalAlloc - before.TotalAlloc; n > 4<<20 {
		t.Errorf("it allocated %d bytes", n)
	}
}

type failingWriter struct{ room int }

func (w *failingWriter) Write(data []byte) (int, error) {
	if w.room -= len(data); w.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(data), nil
}

func TestAWriteThatFailsEndsEveryWorker(t *testing.T) {
	w := newWorld(t, ecs.Config{})
	healths := make([]Health, 100_000)
	for i := range healths {
		healths[i] = Health(i * 0x1e3779b97f4a7c15)
	}
	must(ecs.SpawnAll(w, healths))
	state := capture(t, w)
	for _, room := range []int{0, 100_000, 790_000} {
		if err := state.Write(&failingWriter{room}, ecs.Label{}); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("with room for %d bytes: %v", room, err)
		}
	}
}

func TestDiff(t *testing.T) {
	first := ecs.Entity(1<<32 | 1)
	for want, change := range map[string]func(*colony){
		"entity 1v1: ecs_test.Ant.Weight is 3.5 in the first and 9 in the second": func(c *colony) {
			ant := get[Ant](c.World, first)
			ant.Weight, ant.Name = 9, "other"
			check(t, ecs.Set(c.World, first, ant))
		},
		"entity 1v1: ecs_test.Queen is absent in the first and present in the second": func(c *colony) {
			check(t, ecs.Set(c.World, first, Queen{}))
		},
		"entity 1v1: the entity is 1v1 in the first and absent in the second": func(c *colony) { c.Despawn(first) },
		"event ecs_test.Hatched[2] is absent in the first and present in the second": func(c *colony) {
			check(t, ecs.Push(c.World, Hatched{}))
		},
		"kept state outside[0] is 13 in the first and 1 in the second": func(c *colony) { c.outside[0] = 1 },
	} {
		a, b := grownColony(t), grownColony(t)
		a.outside[0], b.outside[0] = 13, 13
		equal(t, "difference of equals", diff(t, save(t, a.World), save(t, b.World)), nil)
		change(b)
		equal(t, "difference", diff(t, save(t, a.World), save(t, b.World)).String(), want)
	}

	earlier, later := grownColony(t), grownColony(t)
	step(t, later.World, 1)
	ticks := fmt.Sprintf("(they are of ticks %d and %d)", earlier.Tick(), later.Tick())
	equal(t, "names both ticks", strings.HasSuffix(diff(t, save(t, earlier.World), save(t, later.World)).String(), ticks), true)

	a, b := newWorld(t, ecs.Config{}), newWorld(t, ecs.Config{})
	must(ecs.SpawnAll(a, []Health{1, 2}))
	must(ecs.SpawnAll(b, []Health{1, 2}))
	check(t, ecs.Set(b, 1<<32, Queen{}))
	ecs.Remove[Queen](b, 1<<32)
	equal(t, "hidden difference", diff(t, save(t, a), save(t, b)).Name, "the row order of range 0")
}

// unpack and pack follow the documented container, and share no code with the
// package. Through them, the fuzzer gets past the checksums.
func unpack(file []byte) (frames [][]byte) {
	for file = file[12:]; len(file) > 0; {
		stored, size := binary.LittleEndian.Uint32(file), binary.LittleEndian.Uint32(file[4:])
		content := file[20 : 20+stored]
		if stored != size {
			content = must(snappy.DecodeStrict(nil, content))
		}
		frames, file = append(frames, content), file[20+stored:]
	}
	return frames
}

func pack(frames [][]byte) []byte {
	le := binary.LittleEndian
	file := []byte("ATOLLSNP\x01\x00\x00\x00")
	for number, content := range frames {
		size := uint32(len(content))
		head := le.AppendUint64(le.AppendUint32(le.AppendUint32(nil, size), size), xxh3.HashSeed(content, uint64(number)))
		file = slices.Concat(file, le.AppendUint32(head, uint32(xxh3.Hash(head))), content)
	}
	return file
}

// FuzzSnapshot replaces one frame. A world that takes the result must be sound:
// it ticks without a fault of its own, and saves what loads again.
func FuzzSnapshot(f *testing.F) {
	golden := must(os.ReadFile("testdata/colony-1.atoll"))
	frames, original := unpack(golden), must(ecs.ReadSnapshot(bytes.NewReader(golden)))
	for i, frame := range frames {
		f.Add(uint8(i), frame)
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		changed := slices.Clone(frames)
		changed[int(which)%len(frames)] = content
		snapshot, err := ecs.ReadSnapshot(bytes.NewReader(pack(changed)))
		if err != nil {
			refused(t, err, ecs.CodeSnapshot)
			return
		}
		if _, err := ecs.Diff(snapshot, original); err != nil {
			refused(t, err, ecs.CodeSnapshot)
		}
		c := newColony(t, sharded(1))
		if err := c.Load(t.Context(), snapshot, ecs.Migration{}); err != nil {
			if !errors.Is(err, ecs.CodeLimit) {
				refused(t, err, ecs.CodeSnapshot)
			}
			equal(t, "entities after a refusal", c.Len(), 0)
			return
		}
		equal(t, "entities", len(slices.Collect(c.Entities())), c.Len())
		for e := range c.Entities() {
			if ant, ok := ecs.Get[Ant](c.World, e); ok && ant.Stock == nil {
				ant.Stock = map[string]int{}
				check(t, ecs.Set(c.World, e, ant))
			}
		}
		step(t, c.World, 3)
		again := newColony(t, sharded(1))
		check(t, loadInto(t, again.World, save(t, c.World), ecs.Migration{}))
		equal(t, "checksum", must(again.Checksum()), must(c.Checksum()))
	})
}
