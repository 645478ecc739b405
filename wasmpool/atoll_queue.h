// The guests' side of wasmpool.Queue: a bounded, lock-free queue of 32-bit
// values in shared memory. The host makes it, and passes its address.
//
// Compile with -matomics -mbulk-memory -mmutable-globals. Link with
// --import-memory --shared-memory --max-memory=BYTES --export=__stack_pointer.

#ifndef ATOLL_QUEUE_H
#define ATOLL_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

// A cell holds a value and, in its high half, its turn: p when it awaits the
// push at position p, and p+1 when it awaits the pop.
typedef struct {
	uint32_t capacity, sleepers, padding0[14];
	uint32_t tail, padding1[15];
	uint32_t head, padding2[15];
	uint64_t cells[];
} atoll_queue;

// atoll_queue_step takes the cell at the cursor's position p from turn p+from to
// turn p+to, and swaps its value with *value. No loop or call lies between the
// swap and the notify, so the host never stops a guest there.
static inline bool atoll_queue_step(atoll_queue *q, uint32_t *cursor, uint32_t from, uint32_t to, uint32_t *value, bool wait) {
	for (;;) {
		uint32_t position = __atomic_load_n(cursor, __ATOMIC_SEQ_CST);
		uint64_t *place = &q->cells[position & (q->capacity - 1)];
		uint64_t cell = __atomic_load_n(place, __ATOMIC_SEQ_CST);
		int32_t *turn = (int32_t *)place + 1;
		int32_t ahead = (int32_t)((uint32_t)(cell >> 32) - position - from);
		if (ahead < 0) {
			if (!wait) return false;
			__atomic_fetch_add(&q->sleepers, 1, __ATOMIC_SEQ_CST);
			__builtin_wasm_memory_atomic_wait32(turn, (int32_t)(cell >> 32), -1);
			__atomic_fetch_sub(&q->sleepers, 1, __ATOMIC_SEQ_CST);
		} else if (ahead > 0) {
			__sync_val_compare_and_swap(cursor, position, position + 1);
		} else if (__sync_val_compare_and_swap(place, cell, (uint64_t)(position + to) << 32 | *value) == cell) {
			__sync_val_compare_and_swap(cursor, position, position + 1);
			if (__atomic_load_n(&q->sleepers, __ATOMIC_SEQ_CST)) __builtin_wasm_memory_atomic_notify(turn, UINT32_MAX);
			*value = (uint32_t)cell;
			return true;
		}
	}
}

// atoll_queue_try_push adds a value, unless the queue is full.
static inline bool atoll_queue_try_push(atoll_queue *q, uint32_t value) {
	return atoll_queue_step(q, &q->tail, 0, 1, &value, false);
}

// atoll_queue_try_pop takes the oldest value, unless the queue is empty.
static inline bool atoll_queue_try_pop(atoll_queue *q, uint32_t *value) {
	return atoll_queue_step(q, &q->head, 1, q->capacity, value, false);
}

// atoll_queue_push adds a value, and waits for room.
static inline void atoll_queue_push(atoll_queue *q, uint32_t value) {
	atoll_queue_step(q, &q->tail, 0, 1, &value, true);
}

// atoll_queue_pop takes the oldest value, and waits for one.
static inline uint32_t atoll_queue_pop(atoll_queue *q) {
	uint32_t value = 0;
	atoll_queue_step(q, &q->head, 1, q->capacity, &value, true);
	return value;
}

#endif
