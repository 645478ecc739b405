// The guest of the tests of modules, instances and limits.

#include <stdint.h>

#define EXPORT(name) __attribute__((export_name(#name), noinline)) name
#define IMPORT(module, name) __attribute__((import_module(#module), import_name(#name))) name

double IMPORT(atoll, time)(void);
void __attribute__((import_module("atoll"), import_name("log"))) write_log(int level, const char *text, int length);
void IMPORT(atoll, panic)(const char *text, int length);
double IMPORT(test, mix)(int32_t a, int64_t b, float c, double d);

static volatile uint32_t turns;
static volatile int started;

void EXPORT(_initialize)(void) { started++; }
int EXPORT(starts)(void) { return started; }
int EXPORT(add)(int a, int b) { return a + b; }
volatile uint32_t *EXPORT(turns_address)(void) { return &turns; }

void EXPORT(count)(uint32_t n) {
#pragma nounroll
	while (n--) turns++;
}

void EXPORT(spin)(void) {
	for (;;) turns++;
}

void EXPORT(recurse)(void) {
	turns++;
	if (started) recurse();
	turns--;
}

// fork has no loop and a shallow stack, and takes 2^depth calls.
void EXPORT(fork)(int depth) {
	if (depth > 0) {
		fork(depth - 1);
		fork(depth - 1);
	}
	turns++;
}

__attribute__((noinline)) static int divide(int a, int b) { return a / b; }
int EXPORT(quotient)(int a, int b) { return divide(a, b) + started - 1; }

int EXPORT(load)(volatile int *address) { return *address; }
int EXPORT(grow)(int pages) { return __builtin_wasm_memory_grow(0, pages); }
void EXPORT(fill)(char *to, int value, uint32_t length) { __builtin_memset(to, value, length); }
void EXPORT(move)(char *to, char *from, uint32_t length) { __builtin_memmove(to, from, length); }

void EXPORT(fill_forever)(char *to, uint32_t length) {
	for (;;) fill(to, turns++, length);
}

double EXPORT(now)(void) { return time(); }
void EXPORT(say)(int level, const char *text, int length) { write_log(level, text, length); }
void EXPORT(give_up)(const char *text, int length) { panic(text, length); }
double EXPORT(call_mix)(void) { return mix(-3, 1ll << 40, 0.5f, 0.25); }

struct particle {
	uint8_t kind;
	double mass;
	struct {
		float x, y, z;
	} at;
	uint16_t tags[3];
	_Bool alive;
	int64_t id;
	int8_t last;
};

// describe fills a particle, and returns its size and alignment.
int EXPORT(describe)(struct particle *p) {
	*p = (struct particle){1, 2.5, {3, 4, 5}, {6, 7, 8}, 1, -9, 10};
	return sizeof *p * 100 + _Alignof(struct particle);
}
