#include "gravity.h"

typedef double double2 __attribute__((vector_size(16)));
typedef int64_t mask2 __attribute__((vector_size(16)));

// This is attractPortable of package nbody, operation for operation, on two
// targets at a time. So it gives the same bits.
void gravity(const gravity_frame *frame) {
	const Body *end = frame->all_body + frame->all_body_len;
	for (uint32_t i = 0; i < frame->rows; i += 2) {
		uint32_t j = i + 1 < frame->rows ? i + 1 : i;
		const Body *a = &frame->body[i], *b = &frame->body[j];
		double2 x = {a->Position.X, b->Position.X}, y = {a->Position.Y, b->Position.Y}, z = {a->Position.Z, b->Position.Z};
		double2 ax = {0}, ay = {0}, az = {0}, depth = {0};
		for (const Body *source = frame->all_body; source != end; source++) {
			double2 dx = source->Position.X - x, dy = source->Position.Y - y, dz = source->Position.Z - z;
			double2 squared = dx * dx + dy * dy + dz * dz;
			double2 pull = source->Mass / (squared * __builtin_wasm_sqrt_f64x2(squared));
			pull = (double2)((mask2)pull & (squared != 0)); // A source at no distance adds nothing.
			ax += dx * pull, ay += dy * pull, az += dz * pull, depth += squared * pull;
		}
		frame->field[i] = (Field){{ax[0], ay[0], az[0]}, depth[0]};
		frame->field[j] = (Field){{ax[1], ay[1], az[1]}, depth[1]};
	}
}
