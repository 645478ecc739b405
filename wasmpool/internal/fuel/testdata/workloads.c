// Ordinary C, on which to measure what fuel costs. Each workload returns a
// number that depends on all its work.

#include <stdint.h>
#include <wasm_simd128.h>

#define WORKLOAD(name) __attribute__((export_name(#name))) uint32_t name(void)
#define NOINLINE __attribute__((noinline)) static

enum { N = 4096 };
static _Alignas(16) float p[3 * N], v[3 * N];
static uint32_t keys[N], table[256];
static uint8_t text[16 * N], marks[16 * N];
static volatile int n = N; // The compiler must not know the lengths.

static uint32_t next(uint32_t x) { return x * 1664525 + 1013904223; }

WORKLOAD(setup) {
	uint32_t x = 1;
	for (int i = 0; i < 3 * N; i++) p[i] = (x = next(x)) >> 22, v[i] = (x = next(x)) >> 28;
	for (int i = 0; i < 16 * N; i++) text[i] = (x = next(x)) >> 24;
	for (uint32_t i = 0; i < 256; i++) {
		table[i] = i;
		for (int bit = 0; bit < 8; bit++) table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
	}
	return x;
}

WORKLOAD(integrate) {
	for (int i = 0, end = 3 * n; i < end; i++) p[i] += v[i] * 0.001f;
	return p[7];
}

WORKLOAD(gravity) {
	v128_t sum = wasm_f32x4_splat(0);
	for (int i = 0, end = n; i < 16; i++) {
		v128_t x = wasm_f32x4_splat(p[i]), y = wasm_f32x4_splat(p[N + i]), z = wasm_f32x4_splat(p[2 * N + i]);
		for (int j = 0; j < end; j += 4) {
			v128_t dx = wasm_f32x4_sub(wasm_v128_load(p + j), x), dy = wasm_f32x4_sub(wasm_v128_load(p + N + j), y),
			       dz = wasm_f32x4_sub(wasm_v128_load(p + 2 * N + j), z);
			v128_t r = wasm_f32x4_add(wasm_f32x4_add(wasm_f32x4_mul(dx, dx), wasm_f32x4_mul(dy, dy)),
			                          wasm_f32x4_add(wasm_f32x4_mul(dz, dz), wasm_f32x4_splat(1)));
			sum = wasm_f32x4_add(sum, wasm_f32x4_div(wasm_f32x4_abs(dx), wasm_f32x4_mul(r, wasm_f32x4_sqrt(r))));
		}
	}
	return wasm_f32x4_extract_lane(sum, 0) * 1e6f;
}

WORKLOAD(matrices) {
	static float product[N];
	int side = n / 64;
	for (int i = 0; i < side; i++)
		for (int j = 0; j < side; j++) {
			float sum = 0;
			for (int k = 0; k < side; k++) sum += p[i * side + k] * v[k * side + j];
			product[i * side + j] = sum;
		}
	return product[side + 1];
}

WORKLOAD(crc32) {
	uint32_t crc = -1;
	for (int i = 0, end = 16 * n; i < end; i++) crc = table[(crc ^ text[i]) & 255] ^ crc >> 8;
	return ~crc;
}

WORKLOAD(sieve) {
	uint32_t primes = 0, end = 16 * n;
	__builtin_memset(marks, 0, end);
	for (uint32_t i = 2; i < end; i++)
		if (!marks[i]) {
			primes++;
			for (uint32_t j = 2 * i; j < end; j += i) marks[j] = 1;
		}
	return primes;
}

NOINLINE void sort(uint32_t *a, int length) {
	if (length < 2) return;
	uint32_t pivot = a[length / 2];
	int i = 0, j = length - 1;
	for (;; i++, j--) {
		while (a[i] < pivot) i++;
		while (a[j] > pivot) j--;
		if (i >= j) break;
		uint32_t swap = a[i];
		a[i] = a[j], a[j] = swap;
	}
	sort(a, i);
	sort(a + i, length - i);
}

WORKLOAD(quicksort) {
	static uint32_t x;
	for (int i = 0; i < N; i++) keys[i] = x = next(x);
	sort(keys, n);
	return keys[N / 2];
}

NOINLINE uint32_t fib(uint32_t i) { return i < 2 ? i : fib(i - 1) + fib(i - 2); }

WORKLOAD(fibonacci) { return fib(n / 200); }
