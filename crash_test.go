//go:build unix

package atoll_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/atoll/atoll"
)

var (
	kills    = flag.Int("kills", 12, "how often to kill a process that saves and logs")
	killSeed = flag.Uint64("kill-seed", 1, "the seed for the moments of the kills")

	childDir   = flag.String("child-dir", "", "be the process under test, with this journal")
	childRound = flag.Int("child-round", 0, "the round that the process under test is in")
	childLimit = flag.Uint64("child-limit", 0, "the largest file that the process under test can write")
	childEvery = flag.Int("child-checkpoint", 2, "the ticks between the checkpoints of the process under test")
)

// runChild submits deposits and prints those that are acknowledged, until it is
// killed, its world halts or its time is up.
func runChild(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if limit := *childLimit; limit > 0 {
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, rlimit(limit)))
	}
	fmt.Println("started")
	engine, _ := openBank(t, atoll.JournalConfig{Dir: *childDir, Durable: *childRound%2 == 0, CheckpointTicks: *childEvery, ChecksumTicks: 7})
	var group sync.WaitGroup
	for sender := range 4 {
		group.Go(func() {
			for id := *childRound*1_000_000 + sender; ; id += 4 {
				tick, err := atoll.Submit(ctx, engine, deposit{ID: id, Memo: fmt.Append(nil, id)})
				if err != nil {
					return
				}
				fmt.Println("acknowledged", id, tick)
			}
		})
	}
	var err error
	for ; err == nil; time.Sleep(50 * time.Microsecond) {
		err = engine.Step(ctx)
	}
	group.Wait()
	fmt.Println("halted:", err)
}

// rlimit hides that the fields are signed on some systems.
func rlimit(n uint64) *syscall.Rlimit {
	var limit syscall.Rlimit
	_, _ = fmt.Sscan(fmt.Sprint(n, n), &limit.Cur, &limit.Max)
	return &limit
}

// superviseChild runs a child, notes what it acknowledges, and tells seen how many
// lines it has printed. It returns the other lines.
func superviseChild(t *testing.T, acknowledged map[int]uint64, seen func(lines int, child *os.Process), flags ...string) string {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0], append(flags, "-test.run=^"+t.Name()+"$")...)
	out, err := child.StdoutPipe()
	check(t, err)
	child.Stderr = child.Stdout
	check(t, child.Start())
	var rest strings.Builder
	for lines, reader := 1, bufio.NewReader(out); ; lines++ {
		line, err := reader.ReadString('\n')
		if err == io.EOF {
			break
		}
		check(t, err)
		var id int
		var tick uint64
		if _, err := fmt.Sscanf(line, "acknowledged %d %d", &id, &tick); err == nil {
			acknowledged[id] = tick
		} else {
			rest.WriteString(line)
		}
		seen(lines, child.Process)
	}
	_ = child.Wait() // Its output tells how it ended.
	return rest.String()
}

func TestKillsLoseNothingAcknowledged(t *testing.T) {
	if *childDir != "" {
		runChild(t)
		return
	}
	t.Parallel()
	dir, acknowledged := t.TempDir(), map[int]uint64{}
	random := rand.New(rand.NewPCG(*killSeed, 0))
	var saving, replaying int
	for round := range *kills {
		after, delay := 2+random.IntN(40), time.Duration(random.IntN(3000))*time.Microsecond
		if round%4 == 3 {
			after = 1 // during its recovery
		}
		output := superviseChild(t, acknowledged, func(lines int, child *os.Process) {
			if lines == 2 && round == 0 {
				_, err := atoll.OpenDir(dir)
				expect(t, err, atoll.CodeLocked)
			}
			if lines == after {
				time.Sleep(delay)
				check(t, child.Kill())
			}
		}, "-child-dir="+dir, fmt.Sprint("-child-round=", round))
		if output != "started\n" {
			t.Fatalf("round %d of -kill-seed=%d: %s", round, *killSeed, output)
		}
		saving += len(filesIn(t, dir, ".*"))
		if checkSurvivors(t, dir, acknowledged).Ticks > 0 {
			replaying++
		}
	}
	t.Logf("%d kills, %d within a save, %d with a log to replay; %d inputs acknowledged", *kills, saving, replaying, len(acknowledged))
}

func TestAFullDiskLosesNothingAcknowledged(t *testing.T) {
	if *childDir != "" {
		runChild(t)
		return
	}
	t.Parallel()
	for file, every := range map[string]int{".log": 1 << 30, ".snapshot": 2} {
		dir, acknowledged := t.TempDir(), map[int]uint64{}
		output := superviseChild(t, acknowledged, func(int, *os.Process) {},
			"-child-dir="+dir, "-child-limit=3000", fmt.Sprint("-child-checkpoint=", every))
		if !strings.Contains(output, file+`": `) || !strings.Contains(output, syscall.EFBIG.Error()) || len(acknowledged) == 0 {
			t.Fatalf("no %s outgrew the limit, after %d inputs: %s", file, len(acknowledged), output)
		}
		checkSurvivors(t, dir, acknowledged)
	}
}
