#include "gravity.h"

typedef double double2 __attribute__((vector_size(16)));
typedef int64_t mask2 __attribute__((vector_size(16)));

// A source, in both lanes. wazero's splat waits for the last value of its target
// register, which would chain the turns of the inner loop. So it is done here, once
// for all the rows of a span.
typedef struct { double2 x, y, z, mass; } Source;

enum { TILE = 256 };
static Source tile[TILE];

static double2 both(double x) { return (double2){x, x}; }

// This is attractPortable of package nbody, operation for operation, on two
// targets at a time. So it gives the same bits.
static void attract(Field *f, Field *g, const Body *a, const Body *b, const Source *end) {
	double2 x = {a->Position.X, b->Position.X}, y = {a->Position.Y, b->Position.Y}, z = {a->Position.Z, b->Position.Z};
	double2 ax = {f->Acceleration.X, g->Acceleration.X}, ay = {f->Acceleration.Y, g->Acceleration.Y};
	double2 az = {f->Acceleration.Z, g->Acceleration.Z}, depth = {f->Depth, g->Depth};
	for (const Source *source = tile; source != end; source++) {
		__asm__("" : "+r"(source)); // One pointer and constant offsets take fewer bounds checks.
		double2 mass = source->mass, dz = source->z - z, dy = source->y - y, dx = source->x - x;
		double2 squared = dx * dx + dy * dy + dz * dz;
		double2 pull = mass / (squared * __builtin_wasm_sqrt_f64x2(squared));
		pull = (double2)((mask2)pull & (squared != 0)); // A source at no distance adds nothing.
		ax += dx * pull, ay += dy * pull, az += dz * pull, depth += squared * pull;
	}
	*f = (Field){{ax[0], ay[0], az[0]}, depth[0]};
	*g = (Field){{ax[1], ay[1], az[1]}, depth[1]};
}

void gravity(const gravity_frame *frame) {
	__builtin_memset(frame->field, 0, frame->rows * sizeof(Field));
	for (uint32_t next = 0; next < frame->all_body_len;) {
		Source *end = tile;
		for (; end != tile + TILE && next < frame->all_body_len; next++) {
			Body b = frame->all_body[next];
			*end++ = (Source){both(b.Position.X), both(b.Position.Y), both(b.Position.Z), both(b.Mass)};
		}
		for (uint32_t i = 0; i < frame->rows; i += 2) {
			uint32_t j = i + 1 < frame->rows ? i + 1 : i;
			attract(&frame->field[i], &frame->field[j], &frame->body[i], &frame->body[j], end);
		}
	}
}
