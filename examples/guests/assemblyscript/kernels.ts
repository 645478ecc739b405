import { Frame, effect, find, text } from "./abi";

export { atoll_abi_1, atoll_reserve } from "./abi";

export function move_layout(): usize {
  return text(`
    write Position 12 X:f32@0 Y:f32@4 Z:f32@8
    read Velocity 12 X:f32@0 Y:f32@4 Z:f32@8`);
}

export function move(frame: Frame): void {
  const p = frame.column(0), v = frame.column(1), step = <f32>frame.step;
  for (let at: usize = 0, end: usize = 12 * frame.rows; at < end; at += 4) {
    store<f32>(p + at, load<f32>(p + at) + load<f32>(v + at) * step);
  }
}

@unmanaged
class Wolf {
  prey: u64;
  hunger: i32;
  fed: bool;
}

const enum Hunt { Wolves, Entities, Meat, Sheep, Appetite, Spawn, Despawn, AddCub, RemoveCub, Bite }

export function hunt_layout(): usize {
  return text(`
    write Wolf 16 Prey:u64@0 Hunger:i32@8 Fed:bool@12
    entities
    lookup Sheep 4 Meat:i32@0
    holders
    resource Season 4 Appetite:i32@0
    spawn Wolf 16 Prey:u64@0 Hunger:i32@8 Fed:bool@12
    despawn
    add Cub 8 Born:u64@0
    remove Cub
    send Bite 4 Depth:i32@0`);
}

// The values of effects. The host copies one before the call returns.
const bite = memory.data<i32>([1]);
const cub = memory.data<u64>([0, 50]);
const born = memory.data(8);

export function hunt(frame: Frame): void {
  const sheep = frame.length(Hunt.Sheep);
  store<u64>(born, frame.tick);
  for (let i: u32 = 0; i < frame.rows; i++) {
    const wolf = changetype<Wolf>(frame.column(Hunt.Wolves) + 16 * i);
    const self = load<u64>(frame.column(Hunt.Entities) + 8 * i);
    const row = find(Hunt.Sheep, wolf.prey);
    wolf.hunger += load<i32>(frame.column(Hunt.Appetite));
    wolf.fed = row >= 0;
    if (wolf.fed) {
      wolf.hunger -= load<i32>(frame.column(Hunt.Meat) + 4 * row);
      effect(Hunt.Bite, wolf.prey, bite);
      effect(Hunt.RemoveCub, self, 0);
    } else if (sheep > 0) {
      wolf.prey = load<u64>(frame.column(Hunt.Sheep) + 8 * <u32>((self + frame.tick) % sheep));
    }
    if (wolf.hunger >= 100) {
      effect(Hunt.Despawn, self, 0);
    } else if (wolf.hunger < 0) {
      wolf.hunger = 50;
      effect(Hunt.AddCub, effect(Hunt.Spawn, 0, cub), born);
    }
  }
}
