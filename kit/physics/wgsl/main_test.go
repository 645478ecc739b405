package wgsl_test

import (
	"testing"

	"github.com/atoll/atoll/gpu/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }
