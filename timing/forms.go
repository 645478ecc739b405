package timing

import (
	"github.com/atoll/atoll/linalg"
)

// Vector is any vector of package linalg.
type Vector[V any, F linalg.Float] interface {
	Minus(V) V
	PlusScaled(V, F) V
	Finite() bool
}

// FloatTrack returns a track of floats. Its keys follow the rules of [NewTrack],
// and have finite values.
func FloatTrack[F linalg.Float](keys []Key[F], config TrackConfig) (*Track[F], error) {
	return newTrack(keys, config, form[F]{
		mix:    func(a, b F, t float64) F { return F(lerp(float64(a), float64(b), t)) },
		finite: func(x F) bool { return finite(float64(x)) },
	})
}

// VectorTrack returns a track of vectors. Its keys follow the rules of
// [NewTrack], and have finite values.
func VectorTrack[V Vector[V, F], F linalg.Float](keys []Key[V], config TrackConfig) (*Track[V], error) {
	return newTrack(keys, config, form[V]{
		mix:    func(a, b V, t float64) V { return a.PlusScaled(b.Minus(a), F(t)) },
		finite: V.Finite,
	})
}

// QuatTrack returns a track of rotations, which takes the short way from each
// key to the next and always gives length 1. Its keys follow the rules of
// [NewTrack], and have values that are finite and not zero.
func QuatTrack[F linalg.Float](keys []Key[linalg.Quaternion[F]], config TrackConfig) (*Track[linalg.Quaternion[F]], error) {
	type quat = linalg.Quaternion[F]
	f := form[quat]{
		mix:    func(a, b quat, t float64) quat { return a.Slerp(b, F(t)) },
		finite: func(q quat) bool { return finite(float64(q.Length())) },
		void:   func(q quat) bool { return q.Length() == 0 },
		align:  quat.Aligned,
		settle: quat.Normalized,
	}
	if config.Interpolation == Cubic {
		// A spline of slerps jumps where two handles are over half a turn apart.
		// One in four dimensions, brought back to length 1, does not.
		f.mix = func(a, b quat, t float64) quat { return quat(linalg.Vector4[F](a).Lerp(linalg.Vector4[F](b), F(t))) }
	}
	return newTrack(keys, config, f)
}

// A form is what a track knows about its type of value. Any part may be nil.
type form[T any] struct {
	mix    func(a, b T, t float64) T
	finite func(T) bool

	// These three are for rotations.
	void   func(T) bool
	align  func(value, with T) T
	settle func(T) T
}

func (f form[T]) validate(keys []Key[T], config TrackConfig) error {
	switch {
	case len(keys) == 0 || len(keys) > maxKeys:
		return badAnimation("a track has from 1 to %d keys, not %d", maxKeys, len(keys))
	case config.Interpolation > Cubic:
		return badAnimation("interpolation %d is none of Linear, Hold and Cubic", config.Interpolation)
	case f.mix == nil && config.Interpolation != Hold:
		return badAnimation("the track has no mix function; give it one, or interpolate by Hold")
	}
	for i, key := range keys {
		switch {
		case !within(key.Time, -maxSeconds, maxSeconds):
			return badAnimation("key %d: the time is %v, but must be from %v to %v", i, key.Time, -maxSeconds, maxSeconds)
		case i > 0 && key.Time <= keys[i-1].Time:
			return badAnimation("key %d, at %v s: it is not after key %d, at %v s; sort the keys, and give each a time of its own",
				i, key.Time, i-1, keys[i-1].Time)
		case f.finite != nil && !f.finite(key.Value):
			return badAnimation("key %d, at %v s: the value %v is not finite", i, key.Time, key.Value)
		case f.void != nil && f.void(key.Value):
			return badAnimation("key %d, at %v s: a zero quaternion is no rotation; use linalg.IdentityQuat", i, key.Time)
		}
	}
	return config.Wrap.validate()
}
