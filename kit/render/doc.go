// Package render draws a world: meshes with metal-roughness materials, lights,
// a shadow map, a sky and particles, then bloom and tone mapping.
//
// What is drawn is plain components: a [Transform], and a [Model], [Camera],
// [DirectionalLight] or [PointLight]. A model names its mesh and material by
// keys of a [Library]. A frame has two steps:
//
//	err := scene.Read()               // between ticks: copies from the world
//	err = renderer.Draw(scene, alpha) // while the next tick runs, if you like
//
// A [Scene] only reads its world and adds no system, so a world that is drawn
// has the same checksum as one that is not. [Place], [Deform] and [Particles]
// teach it components of your own. A [Renderer] is a graph of passes, which
// takes yours too.
//
// One goroutine at a time uses a scene. Read it as the world is used, as in
// Engine.View, and draw as the device is used, as in work of the GPU actor.
package render
