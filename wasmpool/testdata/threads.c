// The guest of the tests of shared memory.

#include "../atoll_queue.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

static volatile int initial = 42;

int EXPORT(data)(void) { return initial++; }
int EXPORT(wait)(int *address, int expected, int64_t nanoseconds) { return __builtin_wasm_memory_atomic_wait32(address, expected, nanoseconds); }
int EXPORT(wait64)(long long *address, int64_t expected, int64_t nanoseconds) { return __builtin_wasm_memory_atomic_wait64(address, expected, nanoseconds); }
int EXPORT(notify)(int *address, unsigned count) { return __builtin_wasm_memory_atomic_notify(address, count); }

void *EXPORT(stack_address)(void) { return __builtin_frame_address(0); }

// relay passes n values on, each one larger.
void EXPORT(relay)(atoll_queue *from, atoll_queue *to, uint32_t n) {
	while (n--) atoll_queue_push(to, atoll_queue_pop(from) + 1);
}

// churn never ends: it is there to be stopped at any point.
void EXPORT(churn)(atoll_queue *q) {
	for (uint32_t value = 0;;) atoll_queue_try_push(q, 7), atoll_queue_try_pop(q, &value);
}
