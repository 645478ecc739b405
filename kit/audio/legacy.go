package audio

import "github.com/atoll/atoll/ecs"

// Without this file, Add is func Add[P any](w *ecs.World, pose func(P) Pose),
// less its first two lines.
func legacyArguments[P any](w *ecs.World, first any, rest []func(P) Pose) (pose func(P) Pose, attach func(*error)) {
	if len(rest) == 0 {
		return first.(func(P) Pose), func(*error) {}
	}
	return rest[0], func(err *error) {
		if player, _ := first.(*Player); player != nil && *err == nil {
			*err = player.Attach(w)
		}
	}
}
