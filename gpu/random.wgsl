
// The streams of Go's package random, bit for bit.
struct RandomStream {
	counter: vec4<u32>,
	words: vec4<u32>,
	key: vec2<u32>,
	left: u32,
}

// The high word of a product, from halves, since WGSL has no 64-bit integers.
fn random_high(a: u32, b: u32) -> u32 {
	let a0 = a & 0xffffu;
	let b0 = b & 0xffffu;
	let a1 = a >> 16u;
	let b1 = b >> 16u;
	let first = a1 * b0 + ((a0 * b0) >> 16u);
	let second = a0 * b1 + (first & 0xffffu);
	return a1 * b1 + (first >> 16u) + (second >> 16u);
}

// One block of Philox4x32-10.
fn random_philox(counter: vec4<u32>, key: vec2<u32>) -> vec4<u32> {
	var c = counter;
	var k = key;
	for (var i = 0; i < 10; i++) {
		c = vec4(
			random_high(c.z, 0xcd9e8d57u) ^ c.y ^ k.x, c.z * 0xcd9e8d57u,
			random_high(c.x, 0xd2511f53u) ^ c.w ^ k.y, c.x * 0xd2511f53u,
		);
		k += vec2(0x9e3779b9u, 0xbb67ae85u);
	}
	return c;
}

fn random_stream(purpose: array<u32, 4>, entity: vec2<u32>, tick: vec2<u32>) -> RandomStream {
	let counter = vec4(0u, tick.x, purpose[2] ^ entity.x, purpose[3] ^ entity.y);
	return RandomStream(counter, vec4(0u), vec2(purpose[0], purpose[1] ^ tick.y), 0u);
}

fn random_u32(stream: ptr<function, RandomStream>) -> u32 {
	if (*stream).left == 0u {
		(*stream).words = random_philox((*stream).counter, (*stream).key);
		(*stream).counter.x += 1u;
		(*stream).left = 4u;
	}
	let words = (*stream).words;
	(*stream).words = words.yzwx;
	(*stream).left -= 1u;
	return words.x;
}

// An integer in [0, n), without bias; 0 if n is 0.
fn random_below(stream: ptr<function, RandomStream>, n: u32) -> u32 {
	var word = random_u32(stream);
	while word * n < n && word * n < (0u - n) % n {
		word = random_u32(stream);
	}
	return random_high(word, n);
}

// A number in [0, 1).
fn random_f32(stream: ptr<function, RandomStream>) -> f32 {
	return f32(random_u32(stream) >> 8u) * 0x1p-24f;
}
