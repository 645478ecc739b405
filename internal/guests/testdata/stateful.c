#include "../../../examples/guests/c/kernels.h"

// Guests for tests. Each kernel breaks the rule that it keeps nothing from one
// call to the next.

#if defined(COUNTS)
// It only counts its calls, and goes wrong from the eighth on.
void move(const move_frame *frame) {
	static uint32_t calls;
	calls++;
	for (uint32_t i = 0; i < frame->rows; i++) frame->position[i].X += calls < 8 ? 1 : 2;
}
#elif defined(SPANS)
// It counts the calls of one tick, so no snapshot loses anything.
void move(const move_frame *frame) {
	static uint64_t tick, calls;
	calls = tick == frame->tick ? calls + 1 : 0, tick = frame->tick;
	for (uint32_t i = 0; i < frame->rows; i++) frame->position[i].X += (float)calls;
}
#else
// It counts ticks, so every instance that is in use gives the same result.
void move(const move_frame *frame) {
	static uint64_t first;
	if (first == 0) first = frame->tick;
	for (uint32_t i = 0; i < frame->rows; i++) frame->position[i].X += (float)(frame->tick - first);
}
#endif
