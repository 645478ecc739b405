package cluster

import (
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"
)

// roles are what the test binary does in place of testing, as a child process.
var roles = map[string]func(){}

func TestMain(m *testing.M) {
	if role := roles[os.Getenv("ATOLL_TEST_ROLE")]; role != nil {
		role()
		return
	}
	// The slow tests mostly wait, so even two cores have room for four. A flag still wins.
	got(0, flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0)))))
	m.Run()
}
