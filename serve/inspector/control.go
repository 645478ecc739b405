package inspector

import (
	"net/http"
	"strconv"

	"github.com/atoll/atoll/timing"
)

func control(order func(*timing.Clock, *http.Request) error) func(*Inspector, http.ResponseWriter, *http.Request) error {
	return func(in *Inspector, w http.ResponseWriter, r *http.Request) error {
		if !in.config.Control {
			return refuse(http.StatusForbidden, "this inspector only looks; set its control to pause, step and pace")
		}
		if err := order(in.config.Clock, r); err != nil {
			return err
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
}

func pause(clock *timing.Clock, _ *http.Request) error {
	clock.Pause()
	return nil
}

func resume(clock *timing.Clock, _ *http.Request) error {
	clock.Resume()
	return nil
}

func step(clock *timing.Clock, r *http.Request) error {
	ticks, err := whole(r, "ticks", 1, 1, maxTicks)
	if err != nil {
		return err
	}
	if !clock.Status().Running {
		return refuse(http.StatusConflict, "the clock is not running, so it has no ticks to give")
	}
	if err := clock.Step(int(ticks)); err != nil {
		return refuse(http.StatusConflict, "%v", err)
	}
	return nil
}

// pace takes simulated seconds in a real one, or "max".
func pace(clock *timing.Clock, r *http.Request) error {
	if clock.Status().Mode == timing.Manual {
		return refuse(http.StatusConflict, "a manual clock has no pace")
	}
	text := r.URL.Query().Get("scale")
	if text == "max" {
		return clock.SetMode(timing.Fast)
	}
	scale, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return refuse(http.StatusBadRequest, `scale must be a number or "max", not %q`, text)
	}
	if err := clock.SetScale(scale); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return clock.SetMode(timing.RealTime)
}
