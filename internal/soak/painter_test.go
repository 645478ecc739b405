//go:build !race

package soak

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/atoll/atoll/ecs"
	"github.com/atoll/atoll/gpu"
	"github.com/atoll/atoll/kit/assets"
	"github.com/atoll/atoll/kit/audio"
	"github.com/atoll/atoll/kit/physics"
	"github.com/atoll/atoll/kit/render"
)

const meshFile, clipFile = "ball.obj", "knock.wav"

func writeAssets(folder string, size float32) error {
	var clip bytes.Buffer
	out := must(audio.NewWriter(&clip, audio.Config{}))
	mesh := fmt.Appendf(nil, "v 0 %v 0\nv -0.3 0 0.3\nv 0.3 0 0.3\nv 0 0 -0.3\nf 1 2 3\nf 1 3 4\nf 1 4 2\n", size)
	return errors.Join(out.Write(make([]float32, 2*int(1000*size))), out.Close(),
		os.WriteFile(filepath.Join(folder, clipFile), clip.Bytes(), 0o600), os.WriteFile(filepath.Join(folder, meshFile), mesh, 0o600))
}

func newScene(w *ecs.World) *render.Scene {
	scene := must(render.NewScene(w))
	check(render.Place(scene, func(p *physics.Pose) render.Transform { return render.At(p.Position.X, p.Position.Y, p.Position.Z) }))
	return scene
}

func (s *site) openAssets() (folder string, library *assets.Library) {
	folder = s.t.TempDir()
	check(writeAssets(folder, 1))
	library = must(assets.New(os.DirFS(folder), assets.Config{Report: s.system.Report}))
	s.atEnd(library.Close)
	return folder, library
}

// startPainter draws the town from files that change.
func (s *site) startPainter(t *town) []activity {
	editing := activity{"assets are edited", false, time.Second, func(_ context.Context, random *rand.Rand) error {
		defer t.assets.Refresh()
		return writeAssets(t.folder, 0.5+random.Float32())
	}}
	if !s.hasGPU {
		return []activity{editing}
	}
	library := new(render.Library)
	library.LoadFrom(t.assets)
	device := must(gpu.Open(software))
	s.t.Cleanup(device.Close)
	renderer := must(render.New(device, render.Config{Width: 64, Height: 48, Samples: 1, ShadowSize: 64, KeepFrames: 10, Library: library}))
	s.t.Cleanup(renderer.Close)

	return []activity{editing, {"a frame is drawn", false, 200 * time.Millisecond, func(ctx context.Context, _ *rand.Rand) error {
		if err := errors.Join(t.engine.View(ctx, func(*ecs.World) error { return t.scene.Read() }), renderer.Draw(t.scene, 1)); err != nil {
			return err
		}
		_, err := renderer.Image()
		return err
	}}}
}
