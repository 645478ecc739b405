#ifndef ATOLL_RANDOM
#define ATOLL_RANDOM 1

// The streams of Go's package random, bit for bit.
typedef struct {
	uint32_t key[2], counter[4], words[4], used;
} atoll_random;

// One block of Philox4x32-10.
static inline void atoll_philox(const uint32_t counter[4], const uint32_t key[2], uint32_t words[4]) {
	uint32_t a = counter[0], b = counter[1], c = counter[2], d = counter[3], key0 = key[0], key1 = key[1];
	for (int round = 0; round < 10; round++, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
		uint64_t p = (uint64_t)a * 0xd2511f53, q = (uint64_t)c * 0xcd9e8d57;
		a = (uint32_t)(q >> 32) ^ b ^ key0, b = (uint32_t)q, c = (uint32_t)(p >> 32) ^ d ^ key1, d = (uint32_t)p;
	}
	words[0] = a, words[1] = b, words[2] = c, words[3] = d;
}

static inline atoll_random atoll_random_stream(const uint32_t purpose[4], atoll_entity entity, uint64_t tick) {
	return (atoll_random){
		.key = {purpose[0], purpose[1] ^ (uint32_t)(tick >> 32)},
		.counter = {0, (uint32_t)tick, purpose[2] ^ (uint32_t)entity, purpose[3] ^ (uint32_t)(entity >> 32)},
		.used = 4,
	};
}

static inline uint32_t atoll_random_u32(atoll_random *stream) {
	if (stream->used == 4) {
		atoll_philox(stream->counter, stream->key, stream->words);
		stream->counter[0]++, stream->used = 0;
	}
	return stream->words[stream->used++];
}

static inline uint64_t atoll_random_u64(atoll_random *stream) {
	uint64_t low = atoll_random_u32(stream);
	return (uint64_t)atoll_random_u32(stream) << 32 | low;
}

// An integer in [0, n), without bias. It traps if n is 0.
static inline uint32_t atoll_random_below(atoll_random *stream, uint32_t n) {
	if (n == 0) __builtin_trap();
	for (;;) {
		uint64_t product = (uint64_t)atoll_random_u32(stream) * n;
		if ((uint32_t)product >= n || (uint32_t)product >= -n % n) return (uint32_t)(product >> 32);
	}
}

// Numbers in [0, 1).
static inline float atoll_random_f32(atoll_random *stream) { return (float)(atoll_random_u32(stream) >> 8) * 0x1p-24f; }
static inline double atoll_random_f64(atoll_random *stream) { return (double)(atoll_random_u64(stream) >> 11) * 0x1p-53; }

#endif
