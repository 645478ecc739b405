package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/atoll/atoll/actors"
	"github.com/atoll/atoll/benchmarks/internal/measure"
	"github.com/atoll/atoll/gpu"
)

const (
	transferBytes = 256 << 20
	// A column of 4,096 vectors of 12 bytes.
	transferSegmentBytes = 48 << 10
	transferMetric       = "GB/s"
)

func init() {
	for _, direction := range []string{"upload", "readback"} {
		for _, shape := range []struct {
			name         string
			segmentBytes int
		}{{"one slice", transferBytes}, {"48 KiB slices", transferSegmentBytes}} {
			measure.Register("gpu", measure.Benchmark{
				Name: fmt.Sprintf("%s of 256 MiB, %s", direction, shape.name), Item: "MiB", Rounds: 3,
				Ours:      transferThroughActor(direction == "upload", shape.segmentBytes),
				Baselines: []measure.Baseline{{Name: "copy on the host", Work: transferOnHost}},
				Limits:    []measure.Limit{measure.AtLeast(transferMetric, 5)},
			})
		}
	}
}

// transferSegments returns slices of noise that tile a buffer, each an allocation
// of its own.
func transferSegments(segmentBytes int) (segments []gpu.Segment) {
	noise := rand.NewChaCha8([32]byte{})
	for offset := 0; offset < transferBytes; offset += segmentBytes {
		data := make([]byte, min(segmentBytes, transferBytes-offset))
		_, _ = noise.Read(data) // It never fails.
		segments = append(segments, gpu.Segment{Offset: offset, Data: data})
	}
	return segments
}

// transferThroughActor times each transfer from the client's call until the GPU
// is done, and then checks the bytes.
func transferThroughActor(upload bool, segmentBytes int) measure.Work {
	return func(r *measure.Round) {
		ctx := context.Background()
		system, err := actors.NewSystem(actors.Config{})
		r.Check(err)
		defer system.Close(ctx)
		actor, err := gpu.Spawn(ctx, system, gpu.Config{})
		if errors.Is(err, gpu.CodeNoLibrary) || errors.Is(err, gpu.CodeNoAdapter) {
			r.Skip(err.Error())
		}
		r.Check(err)
		client, err := actor.Connect(ctx, gpu.ClientConfig{})
		r.Check(err)

		var buffer *gpu.Buffer
		sent, received := transferSegments(segmentBytes), []gpu.Segment{}
		for _, segment := range sent {
			received = append(received, gpu.Segment{Offset: segment.Offset, Data: make([]byte, len(segment.Data))})
		}
		send := func(d *gpu.Device) error { return errors.Join(buffer.Upload(sent), d.Wait()) }
		receive := func(*gpu.Device) error { return buffer.Readback(received) }
		r.Check(client.Do(ctx, func(d *gpu.Device) (err error) {
			if buffer, err = d.NewBuffer(gpu.BufferConfig{Size: transferBytes, Usage: gpu.UsageStorage}); err != nil {
				return err
			}
			return errors.Join(send(d), receive(d))
		}))

		timed := receive
		if upload {
			timed = send
		}
		const repeats = 4
		var spent time.Duration
		r.Time(repeats*transferBytes>>20, func() {
			start := time.Now()
			for range repeats {
				r.Check(client.Do(ctx, timed))
			}
			spent = time.Since(start)
		})
		r.Report(transferMetric, repeats*transferBytes/spent.Seconds()/1e9)

		r.Check(client.Do(ctx, receive))
		for i, segment := range sent {
			if !bytes.Equal(segment.Data, received[i].Data) {
				r.Check(fmt.Errorf("the bytes from offset %d on came back changed", segment.Offset))
			}
		}
	}
}

func transferOnHost(r *measure.Round) {
	from, to := bytes.Repeat([]byte{1}, transferBytes), make([]byte, transferBytes)
	r.Repeat(transferBytes>>20, func() { copy(to, from) })
}
