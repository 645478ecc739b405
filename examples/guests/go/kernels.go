//go:build wasip1

// Go is a guest with the kernels move and hunt. ../README.md says how to build it.
package main

import "github.com/atoll/atoll/wasmpool/guest"

func main() {}

type vector struct{ x, y, z float32 }

var movePorts = guest.NewLayout(`
	write Position 12 X:f32@0 Y:f32@4 Z:f32@8
	read Velocity 12 X:f32@0 Y:f32@4 Z:f32@8`)

//go:wasmexport move_layout
func moveLayout() *byte { return movePorts.Text() }

//go:wasmexport move
func move(f *guest.Frame) {
	positions, step := guest.Column[vector](f, movePorts, 0), float32(f.Step)
	for i, v := range guest.Column[vector](f, movePorts, 1) {
		p := &positions[i]
		p.x, p.y, p.z = p.x+v.x*step, p.y+v.y*step, p.z+v.z*step
	}
}

type wolf struct {
	prey   uint64
	hunger int32
	fed    bool
}

// The ports of hunt.
const (
	wolvesPort = iota
	entitiesPort
	meatPort
	sheepPort
	appetitePort
	spawnPort
	despawnPort
	addCubPort
	removeCubPort
	bitePort
)

var huntPorts = guest.NewLayout(`
	write Wolf 16 Prey:u64@0 Hunger:i32@8 Fed:bool@12
	entities
	lookup Sheep 4 Meat:i32@0
	holders
	resource Season 4 Appetite:i32@0
	spawn Wolf 16 Prey:u64@0 Hunger:i32@8 Fed:bool@12
	despawn
	add Cub 8 Born:u64@0
	remove Cub
	send Bite 4 Depth:i32@0`)

//go:wasmexport hunt_layout
func huntLayout() *byte { return huntPorts.Text() }

//go:wasmexport hunt
func hunt(f *guest.Frame) {
	wolves := guest.Column[wolf](f, huntPorts, wolvesPort)
	meat, sheep := guest.Column[int32](f, huntPorts, meatPort), guest.Column[uint64](f, huntPorts, sheepPort)
	appetite := guest.Column[int32](f, huntPorts, appetitePort)[0]
	for i, self := range guest.Column[uint64](f, huntPorts, entitiesPort) {
		w := &wolves[i]
		row, found := guest.Find(sheepPort, w.prey)
		w.hunger += appetite
		if w.fed = found; found {
			w.hunger -= meat[row]
			guest.Effect(huntPorts, bitePort, w.prey, int32(1))
			guest.Effect(huntPorts, removeCubPort, self, struct{}{})
		} else if len(sheep) > 0 {
			w.prey = sheep[(self+f.Tick)%uint64(len(sheep))]
		}
		if w.hunger >= 100 {
			guest.Effect(huntPorts, despawnPort, self, struct{}{})
		} else if w.hunger < 0 {
			w.hunger = 50
			guest.Effect(huntPorts, addCubPort, guest.Effect(huntPorts, spawnPort, 0, wolf{hunger: 50}), f.Tick)
		}
	}
}
