// The first guest of docs/guests.md. A test writes its header and builds it.

#include "move.h"

void move(const move_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) frame->position[i].X += frame->velocity[i].X * (float)frame->step;
}
