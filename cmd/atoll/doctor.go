package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/atoll/atoll/cli"
	"github.com/atoll/atoll/gpu"
)

type doctorFlags struct {
	Library string `placeholder:"FILE" help:"Check this wgpu-native library."`
	Adapter string `placeholder:"TEXT" help:"Check the adapter whose name, kind or backend has this text."`
	JSON    bool   `help:"Print the report as one JSON object."`
}

var doctor = cli.Command[doctorFlags]{
	Name: "doctor",
	Help: "List the GPU adapters, or say what is missing and how to get it.",
	Run: func(_ context.Context, flags doctorFlags, stdout io.Writer) (err error) {
		report := gpu.Doctor(gpu.Config{Library: flags.Library, Adapter: flags.Adapter})
		if flags.JSON {
			err = json.NewEncoder(stdout).Encode(report)
		} else {
			_, err = fmt.Fprint(stdout, report)
		}
		if err == nil && report.Err != nil {
			return errors.New("the GPU cannot be used; all else works without it")
		}
		return err
	},
}
