// This file is the ABI, and the same for every guest in AssemblyScript.

// What a kernel is called with. A column for each port follows it.
@unmanaged
export class Frame {
  tick: u64;
  step: f64;
  rows: u32;

  // The address of a port's first value.
  @inline column(port: u32): usize {
    return load<u32>(changetype<usize>(this) + 8 * port, 24);
  }

  // The number of a port's values.
  @inline length(port: u32): u32 {
    return load<u32>(changetype<usize>(this) + 8 * port, 28);
  }
}

@external("atoll", "effect")
export declare function effect(port: u32, target: u64, value: usize): u64;

@external("atoll", "find")
export declare function find(port: u32, entity: u64): i32;

// The host reads the version of the ABI from this name, and never calls it.
export function atoll_abi_1(): void {}

let block: usize = 0;

export function atoll_reserve(size: u32): usize {
  if (block) heap.free(block);
  return (block = heap.alloc(size));
}

// The address of a string, in UTF-8 and ending in a zero byte.
export function text(s: string): usize {
  return changetype<usize>(String.UTF8.encode(s, true));
}
