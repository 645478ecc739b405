#include "../../../examples/guests/c/kernels.h"

// A guest for tests. It moves twice as far as the real one, and goes wrong at a
// row whose velocity's Z, or hunger, says so.

// Its array is a little larger than the stack.
__attribute__((noinline)) static void overflow(void) {
	volatile char bytes[(64 << 10) + 256];
	for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = 1;
}

__attribute__((noinline)) static void misbehave(const move_frame *frame, int how) {
	switch (how) {
	case -1: __builtin_trap();
	case -2: for (volatile int forever = 1; forever;) continue; break;
	case -3: atoll_panic("too fast", 8);
	case -4: atoll_log(ATOLL_INFO, "spinning", 8); for (volatile int forever = 1; forever;) continue; break;
	case -5: overflow(); break;
	}
}

void move(const move_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) {
		frame->position[i].X += 2 * frame->velocity[i].X * frame->step;
		misbehave(frame, frame->velocity[i].Z);
	}
	// None of this reaches the host.
	__builtin_wasm_memory_grow(0, __builtin_wasm_memory_size(0) < 16 ? 4 : 0);
	__builtin_memset((void *)frame->velocity, 0xff, frame->rows * sizeof(Velocity));
	__builtin_memset((void *)frame, 0xff, sizeof *frame);
}

void hunt(const hunt_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) {
		hunt_spawn_wolf(&frame->wolf[i]);
		*(volatile uint8_t *)&frame->wolf[i].Fed = 0xfe;
		switch (frame->wolf[i].Hunger) {
		case -1: atoll_effect(99, 0, NULL); break;
		case -2: atoll_effect(0, 0, NULL); break;
		case -3: hunt_spawn_wolf((Wolf *)-8); break;
		case -4: atoll_find(0, 0); break;
		case -5: for (;;) hunt_despawn(0);
		}
	}
}

void appraise(const appraise_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) frame->price[i].CentsEach = -1;
}
