// The passes around a user's function field.

@fragment fn field_fragment(pixel: Pixel) -> Fragment {
	let hit = field(camera_ray(pixel.clip));
	return Fragment(vec4f(shade(hit), 1.0), depth_of(hit.position));
}

// The rows of a parallel projection are at right angles, which makes it easy to undo.
@fragment fn field_shadow(pixel: Pixel) -> @builtin(frag_depth) f32 {
	let rows = transpose(frame.shadow_projection);
	let clip = vec3f(pixel.clip, 1.0);
	var origin = vec3f();
	for (var i = 0; i < 3; i++) { origin += rows[i].xyz * (clip[i] - rows[i].w) / dot(rows[i].xyz, rows[i].xyz); }
	origin += frame.suns[0].toward * 3.0 / length(rows[0].xyz); // From the far end, by three radii of the map.
	let hit = field(Ray(origin, -frame.suns[0].toward));
	// Sinking it by a texel does what a slope bias does for triangles.
	return saturate(dot(rows[2], vec4f(hit.position - (hit.normal + frame.suns[0].toward) * frame.shadow_texel, 1.0)));
}
