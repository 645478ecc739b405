package random

const (
	philoxRounds                         = 10
	philoxMultiplier0, philoxMultiplier1 = 0xd2511f53, 0xcd9e8d57
	philoxKeyStep0, philoxKeyStep1       = 0x9e3779b9, 0xbb67ae85
)

// philox returns one block of Philox4x32-10 (Salmon, Moraes, Dror and Shaw,
// 2011). It takes words, since the compiler keeps no array in registers.
func philox(a, b, c, d, key0, key1 uint32) (_, _, _, _ uint32) {
	for range philoxRounds {
		p, q := uint64(a)*philoxMultiplier0, uint64(c)*philoxMultiplier1
		a, b, c, d = uint32(q>>32)^(b^key0), uint32(q), uint32(p>>32)^(d^key1), uint32(p)
		key0, key1 = key0+philoxKeyStep0, key1+philoxKeyStep1
	}
	return a, b, c, d
}
