//nolint:unconvert // F(a*b) rounds the product, so that it cannot be fused.
package linalg

// These loops define the column kernels. The assembly does the same operations
// on each element in the same order, so it gives the same bits.

func addPortable[F Float](dst, src []F) {
	for i, x := range src[:len(dst)] {
		dst[i] += x
	}
}

func scalePortable[F Float](dst []F, scale F) {
	for i, x := range dst {
		dst[i] = F(x * scale)
	}
}

func axpyPortable[F Float](dst, src []F, scale F) {
	src = src[:len(dst)]
	i := 0
	// Go does not unroll loops, and here the loop costs as much as its body.
	for ; i+4 <= len(dst); i += 4 {
		d, s := dst[i:i+4:i+4], src[i:i+4:i+4]
		d[0] += F(s[0] * scale)
		d[1] += F(s[1] * scale)
		d[2] += F(s[2] * scale)
		d[3] += F(s[3] * scale)
	}
	for ; i < len(dst); i++ {
		dst[i] += F(src[i] * scale)
	}
}

func clampPortable[F Float](dst []F, low, high F) {
	// Not the built-in min and max, which treat NaN and -0 unlike the assembly.
	for i, x := range dst {
		if x < low {
			x = low
		}
		if x > high {
			x = high
		}
		dst[i] = x
	}
}

func integratePortable[F Float](position, velocity, acceleration []F, step F) {
	velocity = velocity[:len(position)]
	for i, a := range acceleration[:len(position)] {
		v := velocity[i] + F(a*step)
		velocity[i] = v
		position[i] += F(v * step)
	}
}

func transformPortable[F Float](dst, src []F, m *Matrix4[F]) {
	for ; len(dst) >= 3 && len(src) >= 3; dst, src = dst[3:], src[3:] {
		p := m.transformPoint(Vector3[F]{src[0], src[1], src[2]})
		dst[0], dst[1], dst[2] = p.X, p.Y, p.Z
	}
}

func sumPortable[F Float](lanes *[sumLanes]F, src []F) {
	for i, x := range src {
		lanes[i%sumLanes] += x
	}
}
