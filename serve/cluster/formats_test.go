package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/atoll/atoll"
	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/layout"
)

var writeStore = flag.Bool("write-store", false, "write testdata/store-FORMAT, for a new format; an old one is never rewritten")

const goldenStore = "testdata/store-" + storeFormat

// leaveWorlds returns the files of a node that dies with one world stopped and
// one running, whose second input is in its log alone.
func leaveWorlds(t *testing.T) (files map[string][]byte) {
	withRig(t, 1, func(t *testing.T, r *rig) {
		got(Submit(r.ctx, r.hosts[0], "asleep", tallyInput{1}))
		succeed(t, r.hosts[0].Stop(r.ctx, "asleep"))
		got(Submit(r.ctx, r.hosts[0], "Awake", tallyInput{2}))
		got(Submit(r.ctx, r.hosts[0], "Awake", tallyInput{3}))
		r.store.mu.Lock()
		defer r.store.mu.Unlock()
		files = maps.Clone(r.store.files)
	})
	return files
}

func readTree(t *testing.T, path string) map[string][]byte {
	tree, files := os.DirFS(path), map[string][]byte{}
	succeed(t, fs.WalkDir(tree, ".", func(key string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[key], err = fs.ReadFile(tree, key)
		}
		return err
	}))
	return files
}

// outline is the keys of a store and its small files, less all that is random.
func outline(files map[string][]byte) (lines []string) {
	for key, data := range files {
		switch {
		case strings.Contains(key, "/pulses/"):
			key = fmt.Sprintf("a pulse of %d bytes, in a key of %d", len(data), len(key))
		case strings.Contains(key, "/epochs/"):
			var fields map[string]any
			got(0, json.Unmarshal(data, &fields))
			key += fmt.Sprint(slices.Sorted(maps.Keys(fields)))
		case strings.HasSuffix(key, "/format"):
			key += " " + string(data)
		}
		lines = append(lines, key)
	}
	slices.Sort(lines)
	return lines
}

func TestAStoreIsWrittenAsBefore(t *testing.T) {
	files := leaveWorlds(t)
	if *writeStore {
		for key, data := range files {
			succeed(t, DirStore(goldenStore).Create(t.Context(), key, data))
		}
	}
	if diff := cmp.Diff(outline(readTree(t, goldenStore)), outline(files)); diff != "" {
		t.Errorf("a store is written differently, so it needs a new format:\n%s", diff)
	}
}

func TestAStoreOfFormat1IsResumed(t *testing.T) {
	withRig(t, 0, func(t *testing.T, r *rig) {
		r.store.files = readTree(t, "testdata/store-1")
		host := r.add(func(*Kind) {})
		time.Sleep(10 * time.Second)
		r.wantSpread([]string{"Awake"}, host)
		r.wantInputs(host, "Awake", 2)
		r.wantInputs(host, "asleep", 1)
	})
}

func TestAWorldResumesWithARenamedInput(t *testing.T) {
	type payment struct{ Cents uint64 }
	former := ecs.Input{Name: "cluster.tallyInput", Changes: layout.FieldChanges{Renamed: map[string]string{"Value": "Cents"}}}
	withRig(t, 0, func(t *testing.T, r *rig) {
		r.store.files = readTree(t, "testdata/store-1")
		var replayed []payment
		host := r.add(func(kind *Kind) {
			kind.Setup = func(e *atoll.Engine) error {
				return errors.Join(stirTally(e), ecs.DeclareInput[payment](e.World(), former), OnInput(e, func(t *ecs.Tick, w *ecs.World, p payment) {
					replayed = append(replayed, p)
					addToTally(t, w, tallyInput{p.Cents})
				}))
			}
		})
		if got(host.Open(r.ctx, "Awake")); !slices.Contains(replayed, payment{3}) {
			t.Errorf("replayed %v", replayed)
		}
	})
}

func TestAStoreOfALaterFormatIsLeftAlone(t *testing.T) {
	withRig(t, 0, func(t *testing.T, r *rig) {
		r.store.files["tally/format"] = []byte("2")
		_, err := Host(r.ctx, r.start(t, Config{}), tallyKind(r.store))
		if failWith(t, err, CodeStore, `tally/format is "2", and this release reads only format 1`); len(r.store.files) != 1 {
			t.Errorf("the store now has %q", outline(r.store.files))
		}
	})
}

func schemaOf[T any]() string { return got(layout.Of[T]().Schema()).String() }

// When this fails, nodes of two releases no longer fit: raise protocol.
func TestTheProtocolIsAsBefore(t *testing.T) {
	members := []Member{{1, "a:1", nil}, {2, "b:1", nil}, {3, "c:1", nil}}
	worlds, homes := Reach(&Node{members: members}, "k"), ""
	for i := range members {
		members[i].Meta = map[string]string{worlds.topic(): "store url"}
	}
	for name := range strings.FieldsSeq("a b c d e f g h") {
		home, _ := worlds.home(name)
		homes += home.Address[:1]
	}
	var now bytes.Buffer
	for _, line := range []any{
		protocol,
		fmt.Sprintf("%x", frame{frameClose, 1, 2, 3, 4, 5, []byte("body")}.encode()),
		[]frameKind{frameBeat, frameRefusal, frameLeaving, frameFarewell, frameOpen, frameFirst, frameMore, frameCredit, frameClose},
		[]int{window, frameCost, chunkSize},
		string(got(json.Marshal(beat{Protocol: protocol, Member: members[0], Hears: map[uint64]string{2: "b:1"}}))),
		[]string{inboxName, worlds.topic(), spreadTopic("s"), batchTopic("b")},
		homes,
		[]purpose{toSubmit, toAsk, toOpen, toResume, toStop, toServe},
		got(inputDoor[tallyInput]()), got(askDoor[tallyQuery, int]()),
		schemaOf[request](), schemaOf[reply](), schemaOf[invitation](), schemaOf[batchJob](), schemaOf[batchResult](),
		fmt.Sprintf("%x", appendEffort([]byte("part"), effort{1, 2})),
		string(got(json.Marshal(faultReport{1, causesOf(errors.New("why"))}))),
	} {
		fmt.Fprintln(&now, line)
	}
	if diff := cmp.Diff(string(got(os.ReadFile(fmt.Sprintf("testdata/protocol-%d.txt", protocol)))), now.String()); diff != "" {
		t.Error(diff)
	}
}
