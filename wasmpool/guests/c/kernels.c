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

// Each lane is one entity, so its sum runs in the order of a scalar loop's.
void attract(const attract_frame *frame) {
	const Star *end = frame->all_star + frame->all_star_len;
	float step = frame->step;
	for (uint32_t first = 0; first < frame->rows; first += 4) {
		uint32_t lanes = frame->rows - first < 4 ? frame->rows - first : 4;
		float4 x = {0}, y = {0}, z = {0}, ax = {0}, ay = {0}, az = {0};
		for (uint32_t k = 0; k < 4; k++) {
			Position p = frame->position[first + (k < lanes ? k : 0)];
			x[k] = p.X, y[k] = p.Y, z[k] = p.Z;
		}
		for (const Star *star = frame->all_star; star != end; star++) {
			float4 dx = star->Position.X - x, dy = star->Position.Y - y, dz = star->Position.Z - z;
			float4 squared = dx * dx + dy * dy + dz * dz + star->Softening;
			float4 pull = star->Mass / (squared * __builtin_wasm_sqrt_f32x4(squared));
			ax += dx * pull, ay += dy * pull, az += dz * pull;
		}
		for (uint32_t k = 0; k < lanes; k++) {
			Velocity *v = &frame->velocity[first + k];
			v->X += ax[k] * step, v->Y += ay[k] * step, v->Z += az[k] * step;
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

void appraise(const appraise_frame *frame) {
	for (uint32_t i = 0; i < frame->rows; i++) {
		frame->price[i].CentsEach = frame->order[i].Cents / frame->order[i].Items;
	}
}
