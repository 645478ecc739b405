#include "kernels.h"

typedef float float4 __attribute__((vector_size(16)));

// A column of vectors is a run of floats, and starts at a multiple of 64 bytes.
void move(const move_frame *frame) {
	float4 *p = (float4 *)frame->position;
	const float4 *v = (const float4 *)frame->velocity;
	float step = frame->step;
	uint32_t floats = 3 * frame->rows;
	for (float4 *end = p + floats / 64 * 16; p != end; p += 16, v += 16) {
		// This keeps the two pointers as they are, so that each access is a constant
		// offset from one. With the highest first, one bounds check covers the rest.
		__asm__("" : "+r"(p), "+r"(v));
#pragma unroll
		for (int k = 15; k >= 0; k--) p[k] += v[k] * step;
	}
	for (uint32_t i = 0; i < floats % 64; i++) ((float *)p)[i] += ((const float *)v)[i] * step;
}

// A star, in all lanes. wazero's splat waits for the last value of its target
// register, which would chain the turns of the inner loop. So it is done once for
// all the rows of a span.
typedef struct { float4 x, y, z, impulse, softening; } Star4;

enum { TILE = 256 };
static Star4 tile[TILE];

static float4 splat(float x) { return (float4){x, x, x, x}; }

// Each lane is one entity, so its sum runs in the order of a scalar loop's.
static void attract_four(Velocity *v, const Position *p, uint32_t lanes, const Star4 *end) {
	float4 x = {0}, y = {0}, z = {0}, vx = {0}, vy = {0}, vz = {0};
	for (uint32_t k = 0; k < 4; k++) {
		uint32_t i = k < lanes ? k : 0;
		x[k] = p[i].X, y[k] = p[i].Y, z[k] = p[i].Z, vx[k] = v[i].X, vy[k] = v[i].Y, vz[k] = v[i].Z;
	}
	for (const Star4 *star = tile; star != end; star++) {
		__asm__("" : "+r"(star));
		float4 dz = star->z - z, dy = star->y - y, dx = star->x - x;
		float4 squared = star->softening + dx * dx + dy * dy + dz * dz;
		float4 pull = star->impulse / (squared * __builtin_wasm_sqrt_f32x4(squared));
		vx += dx * pull, vy += dy * pull, vz += dz * pull;
	}
	for (uint32_t k = 0; k < 4; k++) {
		if (k < lanes) v[k] = (Velocity){vx[k], vy[k], vz[k]};
	}
}

void attract(const attract_frame *frame) {
	float step = frame->step;
	for (uint32_t next = 0; next < frame->all_star_len;) {
		Star4 *end = tile;
		for (; end != tile + TILE && next < frame->all_star_len; next++) {
			Star s = frame->all_star[next];
			*end++ = (Star4){splat(s.Position.X), splat(s.Position.Y), splat(s.Position.Z), splat(s.Mass * step), splat(s.Softening)};
		}
		for (uint32_t i = 0; i < frame->rows; i += 4) {
			attract_four(&frame->velocity[i], &frame->position[i], frame->rows - i, end);
		}
	}
}

void hunt(const hunt_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) {
		Wolf *wolf = &frame->wolf[i];
		atoll_entity self = frame->entities[i];
		const Sheep *sheep = hunt_find_sheep(frame, wolf->Prey);
		wolf->Hunger += frame->season->Appetite;
		wolf->Fed = sheep != NULL;
		if (sheep) {
			wolf->Hunger -= sheep->Meat;
			hunt_send_bite(wolf->Prey, &(Bite){1});
			hunt_remove_cub(self);
		} else if (frame->all_sheep_len > 0) {
			wolf->Prey = frame->all_sheep_entities[(self + frame->tick) % frame->all_sheep_len];
		}
		if (wolf->Hunger >= 100) {
			hunt_despawn(self);
		} else if (wolf->Hunger < 0) {
			wolf->Hunger = 50;
			hunt_add_cub(hunt_spawn_wolf(&(Wolf){.Hunger = 50}), &(Cub){frame->tick});
		}
	}
}

void gamble(const gamble_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) {
		atoll_random stream = atoll_random_stream(frame->luck->Dice, frame->entities[i], frame->tick);
		Die *die = &frame->die[i];
		die->Face = atoll_random_below(&stream, die->Sides);
		die->Word = atoll_random_u32(&stream);
		die->Single = atoll_random_f32(&stream);
		die->Double = atoll_random_f64(&stream);
		die->Long = atoll_random_u64(&stream);
	}
}

void appraise(const appraise_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) {
		frame->price[i].CentsEach = frame->order[i].Cents / frame->order[i].Items;
	}
}
