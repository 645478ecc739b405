package main

import "github.com/atoll/atoll/cli/nodes"

func init() { program = nodes.With(program) }
