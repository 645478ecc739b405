package cluster

import (
	"os"
	"testing"
)

// roles are what the test binary does in place of testing, as a child process.
var roles = map[string]func(){}

func TestMain(m *testing.M) {
	if role := roles[os.Getenv("ATOLL_TEST_ROLE")]; role != nil {
		role()
		return
	}
	m.Run()
}
