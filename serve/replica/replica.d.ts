/** A handle, equal to an ecs.Entity in a component. It is a bigint only past 2^53. */
export type Entity = number | bigint;

/** The component of every entity that stands for a client. */
export interface Member {
  ID: string;
  Here: boolean;
}

export interface Options {
  /** Other URLs of the same room, tried in turn. */
  fallbacks?: (string | URL)[];
  /** How far in the past interpolate shows the world. Default 100, or two ticks if that is longer. */
  delayMs?: number;
  /** How long a server may be silent before the client reconnects. Default 5,000. */
  timeoutMs?: number;
  /** Whether a page that is loaded again in the same tab goes on as the same member. Default true. */
  resume?: boolean;
}

export class ReplicaError extends Error {
  readonly code: `replica.${"model" | "refused" | "unavailable" | "protocol" | "session_lost" | "limit" | "closed"}`;
}

/**
 * - frame: the copy has changed.
 * - disconnect, connect: the connection has broken, and is back.
 * - join: the room had forgotten the session, so self is a new member.
 * - close: the client has ended; error says why.
 */
export type RoomEvent = "frame" | "disconnect" | "connect" | "join" | "close";

/** An input as it is sent: any field of a struct may be left out, and is then zero. */
export type Sparse<T> = T extends Uint8Array | Map<unknown, unknown> ? T
  : T extends readonly unknown[] ? { [K in keyof T]: Sparse<T[K]> }
  : T extends object ? { [K in keyof T]?: Sparse<T[K]> }
  : T;

/** The room that join gives, which has the component Member too. */
export type Room<Shared = Record<string, any>, Inputs = Record<string, any>> = RoomOf<Shared & { Member: Member }, Inputs>;

/**
 * A member of a room, with a copy of what it may see. It reconnects and resumes
 * until it is closed or refused. Shared and Inputs map the names of Go types to
 * their values. Do not change a value of the copy.
 */
export interface RoomOf<Shared, Inputs> extends EventTarget {
  /** The client's own entity. */
  readonly self: Entity;
  /** The tick that the copy shows. */
  readonly tick: number;
  /** The seconds in a tick. */
  readonly step: number;
  readonly connected: boolean;
  /** The number of inputs that are not yet acknowledged. */
  readonly pending: number;
  /** Why the client has ended, if it has. */
  readonly error: ReplicaError | undefined;

  /** The latest value of an entity's component. */
  get<C extends keyof Shared>(component: C, entity: Entity): Shared[C] | undefined;
  /** The latest value of each entity that has a component. */
  all<C extends keyof Shared>(component: C): Map<Entity, Shared[C]>;
  /** Like all, but delayMs ago and smooth. By default floats move in a line, and the rest steps. */
  interpolate<C extends keyof Shared>(
    component: C,
    blend?: (before: Shared[C], after: Shared[C], fraction: number) => Shared[C],
  ): Map<Entity, Shared[C]>;
  /** The latest value of self's component, with step applied for each input that it does not yet reflect. */
  predict<C extends keyof Shared, I extends keyof Inputs>(
    component: C,
    input: I,
    step: (value: Shared[C], input: Inputs[I]) => Shared[C],
  ): Shared[C] | undefined;
  /** The latest value of a resource, if the world has one. */
  getResource<R extends keyof Shared>(resource: R): Shared[R] | undefined;
  /** The events of a type that have come since the last call, oldest first. The latest 4,096 are kept. */
  drain<E extends keyof Shared>(event: E): Shared[E][];

  /** Queues an input, which applies exactly once and in order. */
  send<I extends keyof Inputs>(input: I, value: Sparse<Inputs[I]>): void;
  /** Like send; resolves to the tick in which the input applied. */
  submit<I extends keyof Inputs>(input: I, value: Sparse<Inputs[I]>): Promise<number>;
  /** Leaves once all inputs are acknowledged, or as soon as there is no connection or the page goes. */
  close(): Promise<void>;

  addEventListener(type: RoomEvent, listener: EventListenerOrEventListenerObject | null, options?: boolean | AddEventListenerOptions): void;
}

/** Joins the room at a URL, which may be relative, and resolves once the first state has arrived. */
export function join<Shared = Record<string, any>, Inputs = Record<string, any>>(
  url: string | URL,
  options?: Options,
): Promise<Room<Shared, Inputs>>;
