// The browser's client for Atoll rooms. replica.d.ts describes what it exports,
// and docs/protocol.md the bytes.

const SUBPROTOCOL = "atoll.replica.1";
const HELLO = 1, INPUT = 2, SEEN = 3, LEAVE = 4;
const WELCOME = 1, FULL = 2, DELTA = 3, GOODBYE = 4;
const KINDS = ["component", "resource", "event"];
const RETRY = 1, MOVE = 2, STOP = 3;
const INPUT_WINDOW = 128, MAX_PENDING = 4096, MAX_MOVES = 4, MAX_SAMPLES = 256, MAX_EVENTS = 4096;
const MAX_STORED = 8, MAX_TAKEN = 256, HANDOVER_MS = 1000, HANDOVER_POLL_MS = 20;
const CONFIRM_FRAMES = 16, CONFIRM_MS = 250, FIRST_BACKOFF_MS = 50, LAST_BACKOFF_MS = 1000;
// The share of a frame's lateness that the estimate of the server's clock takes on.
const DRIFT = 0.05;

export class ReplicaError extends Error {
  constructor(code, message) {
    super(message);
    this.name = "ReplicaError";
    this.code = "replica." + code;
  }
}

// Bytes.

const encoder = new TextEncoder(), decoder = new TextDecoder("utf-8", { ignoreBOM: true });

class Reader {
  at = 0;
  constructor(bytes) {
    this.data = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
  get done() { return this.at === this.data.length; }
  skip(size) {
    if (size > this.data.length - this.at) throw new ReplicaError("protocol", "a message ends early");
    return (this.at += size) - size;
  }
  take(size) { return this.data.subarray(this.skip(size), this.at); }
  bytes() { return this.take(this.number()); }
  text() { return decoder.decode(this.bytes()); }
  number() {
    for (let n = 0, scale = 1; ; scale *= 128) {
      const byte = this.data[this.skip(1)];
      n += (byte & 127) * scale;
      if (byte < 128) return n;
    }
  }
}

class Writer {
  data = [];
  put(bytes) {
    for (const byte of bytes) this.data.push(byte);
    return this;
  }
  bytes(bytes) { return this.numbers(bytes.length).put(bytes); }
  numbers(...numbers) {
    for (let n of numbers) {
      for (; n >= 128; n = Math.floor(n / 128)) this.data.push(n % 128 + 128);
      this.data.push(n);
    }
    return this;
  }
  end() { return Uint8Array.from(this.data); }
}

// Values. A codec reads and writes one type of a schema, and may blend two values.

const narrow = big => (Number.isSafeInteger(Number(big)) ? Number(big) : big);
const entityOf = (index, generation) =>
  generation < 2 ** 21 ? generation * 2 ** 32 + index : (BigInt(generation) << 32n) + BigInt(index);
const blendWith = (codec, a, b, fraction) => (codec.blend ? codec.blend(a, b, fraction) : a);

function expect(holds, path, what) {
  if (!holds) throw new ReplicaError("model", `${path} must be ${what}`);
}

function numberCodec(type) {
  const [, kind, bits] = /^(int|uint|float)(\d+)$/.exec(type);
  const size = bits / 8, float = kind === "float", big = !float && size === 8;
  const method = (big ? "Big" : "") + type[0].toUpperCase() + type.slice(1);
  const get = DataView.prototype["get" + method], set = DataView.prototype["set" + method];
  const scratch = new DataView(new ArrayBuffer(size));
  return {
    read(r) {
      const value = get.call(r.view, r.skip(size), true);
      return big ? narrow(value) : value;
    },
    write(w, value = 0, path) {
      if (big && Number.isInteger(value)) value = BigInt(value);
      expect(typeof value === (big ? "bigint" : "number"), path, `a number that fits ${type}`);
      set.call(scratch, 0, value, true);
      expect(float || get.call(scratch, 0, true) === value, path, `a number that fits ${type}`);
      w.put(new Uint8Array(scratch.buffer));
    },
    blend: float ? (a, b, fraction) => a + (b - a) * fraction : undefined,
  };
}

const scalars = {
  bool: {
    read: r => r.take(1)[0] !== 0,
    write(w, value = false, path) {
      expect(typeof value === "boolean", path, "true or false");
      w.numbers(+value);
    },
  },
  string: {
    read: r => r.text(),
    write(w, value = "", path) {
      expect(typeof value === "string", path, "a string");
      w.bytes(encoder.encode(value));
    },
  },
  codec: {
    read(r) {
      const size = r.number();
      return size ? r.take(size - 1).slice() : null;
    },
    write(w, value = null, path) {
      expect(value === null || value instanceof Uint8Array, path, "a Uint8Array or null");
      w.numbers(value ? value.length + 1 : 0).put(value ?? []);
    },
  },
};

function structCodec(fields) {
  return {
    read(r) {
      const value = {};
      for (const [name, codec] of fields) value[name] = codec.read(r);
      return value;
    },
    write(w, value = {}, path) {
      expect(typeof value === "object" && value, path, "an object");
      for (const name of Object.keys(value)) {
        expect(fields.has(name), `${path}.${name}`, `one of the fields ${[...fields.keys()].join(", ")}`);
      }
      for (const [name, codec] of fields) codec.write(w, value[name], `${path}.${name}`);
    },
    blend(a, b, fraction) {
      const value = {};
      for (const [name, codec] of fields) value[name] = blendWith(codec, a[name], b[name], fraction);
      return value;
    },
  };
}

// length is undefined for a slice.
function listCodec(element, length) {
  return {
    read: r => Array.from({ length: length ?? r.number() }, () => element.read(r)),
    write(w, value = Array(length ?? 0), path) {
      expect(Array.isArray(value) || ArrayBuffer.isView(value), path, "an array");
      expect(value.length === (length ?? value.length), path, `${length} long`);
      if (length === undefined) w.numbers(value.length);
      for (let i = 0; i < value.length; i++) element.write(w, value[i], `${path}[${i}]`);
    },
    blend: (a, b, fraction) => (a.length === b.length ? a.map((x, i) => blendWith(element, x, b[i], fraction)) : a),
  };
}

function compareBytes(a, b) {
  const i = a.findIndex((byte, at) => byte !== b[at]);
  return i < 0 ? a.length - b.length : a[i] - (b[i] ?? -1);
}

function mapCodec(key, element) {
  return {
    read: r => new Map(Array.from({ length: r.number() }, () => [key.read(r), element.read(r)])),
    write(w, value = new Map(), path) {
      expect(value instanceof Map, path, "a Map");
      const entries = [...value].map(([k, v]) => {
        const entry = new Writer();
        key.write(entry, k, `a key of ${path}`);
        element.write(entry, v, `${path}[${k}]`);
        return entry.data;
      });
      w.numbers(entries.length).put(entries.sort(compareBytes).flat());
    },
  };
}

function compile(schema, around = []) {
  if (schema === "complex64" || schema === "complex128") return listCodec(numberCodec("float" + schema.slice(7) / 2), 2);
  if (typeof schema === "string") return scalars[schema] ?? numberCodec(schema);
  const [kind, ...parts] = schema;
  if (kind === "ref") return around.at(-parts[0]);
  const codec = {}, inner = part => compile(part, [...around, codec]);
  const pairs = () => parts.flatMap((name, i) => (i % 2 ? [] : [[name, inner(parts[i + 1])]]));
  return Object.assign(codec, {
    struct: () => structCodec(new Map(pairs())),
    array: () => listCodec(inner(parts[1]), parts[0]),
    slice: () => listCodec(inner(parts[0])),
    map: () => mapCodec(inner(parts[0]), inner(parts[1])),
  }[kind]());
}

// A type of a later kind has no codec, and its values are skipped.
const typesOf = (list = []) => new Map(list.map(({ name, schema, kind = "component" }, place) => [name, {
  place, kind, schema: JSON.stringify(schema), codec: KINDS.includes(kind) && compile(schema), tracks: new Map(), events: [],
}]));

// The copy of the world. A track is the values that one entity has had of one
// component; a sample was reached at tick, having been the one before at from.

class Copy {
  tick = 0;
  #previous = 0;
  #arrival = 0;
  #lag = 0; // how much later the last frame came than the quickest do

  constructor(catalog, delayMs, before) {
    this.stepMs = catalog.step * 1000;
    this.delayMs = delayMs ?? Math.max(100, 2 * this.stepMs);
    this.byName = typesOf(catalog.components);
    this.byPlace = [...this.byName.values()];
    for (const [name, table] of this.byName) table.events = before?.byName.get(name)?.events ?? [];
  }

  table(name, kind = "component") {
    const table = this.byName.get(name);
    if (!table) throw new ReplicaError("model", `the room shares ${[...this.byName.keys()].join(", ")}, but no ${name}`);
    if (table.kind !== kind) throw new ReplicaError("model", `${name} is among the room's ${table.kind}s, not its ${kind}s`);
    return table;
  }

  shown(now) { return this.tick + (now - this.#arrival + this.#lag - this.delayMs) / this.stepMs; }

  apply(r, tick, full, now) {
    const late = now - this.#arrival - (tick - this.tick) * this.stepMs;
    this.#lag = full ? 0 : Math.min(Math.max(this.#lag + late, 0) * (1 - DRIFT), this.delayMs);
    [this.#previous, this.tick, this.#arrival] = [this.tick, tick, now];
    if (full) for (const table of this.byPlace) table.tracks.clear();
    for (let component; (component = r.number()); ) this.#section(r, this.byPlace[component - 1], this.shown(now));
  }

  #section(r, { kind, tracks, events, codec }, shown) {
    for (let index = 0, first; (first = r.number()); ) {
      const zigzag = r.number();
      index += zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
      if (first === 1) {
        tracks.delete(index);
        continue;
      }
      const size = r.number(); // The schema gives it too.
      if (!codec) r.skip(size);
      else if (kind === "event") events.push(codec.read(r));
      else this.#set(tracks, index, entityOf(index, first - 1), codec.read(r), shown);
    }
    events.splice(0, events.length - MAX_EVENTS);
  }

  #set(tracks, index, entity, value, shown) {
    if (tracks.get(index)?.entity !== entity) tracks.set(index, { entity, samples: [] });
    const { samples } = tracks.get(index);
    while (samples[1]?.tick <= shown || samples.length === MAX_SAMPLES) samples.shift();
    samples.push({ from: this.#previous, tick: this.tick, value });
  }

  get(name, entity) {
    const handle = BigInt(entity), track = this.table(name).tracks.get(Number(BigInt.asUintN(32, handle)));
    return track?.entity === narrow(handle) ? track.samples.at(-1).value : undefined;
  }

  collect(name, pick) {
    return new Map(Array.from(this.table(name).tracks.values(), ({ entity, samples }) => [entity, pick(samples)]));
  }

  interpolate(name, now, blend) {
    const { codec } = this.table(name), shown = this.shown(now);
    blend ??= (a, b, fraction) => blendWith(codec, a, b, fraction);
    return this.collect(name, samples => {
      let before = samples[0].value;
      for (const { from, tick, value } of samples.slice(1)) {
        if (shown <= from) break;
        if (shown < tick) return blend(before, value, (shown - from) / (tick - from));
        before = value;
      }
      return before;
    });
  }
}

// The connection.

function socketURL(address) {
  const url = new URL(address, globalThis.location?.href);
  url.protocol = url.protocol.replace("http", "ws");
  return url;
}

// A page is not told why a handshake failed, but a plain request with the same
// cookies gets the same answer.
async function askWhy(url, timeoutMs) {
  try {
    const options = { cache: "no-store", credentials: "include", signal: AbortSignal.timeout(timeoutMs) };
    const answer = await fetch(url.href.replace(/^ws/, "http"), options);
    if (answer.ok) return undefined;
    const reason = answer.headers.get("Content-Type")?.startsWith("text/plain") && (await answer.text()).trim();
    return { advice: [401, 403].includes(answer.status) ? STOP : RETRY, text: reason || `the server answered ${answer.status}` };
  } catch {
    return undefined;
  }
}

// A page that goes leaves its sessions in the tab's storage, and the next takes
// them out again. A copy of the tab has a copy of that storage, so each has a
// ticket, and the storage that tabs share lists the tickets that have been taken.

// changeList returns whether the list could be written.
function changeList(storage, name, most, change) {
  try {
    const key = `${SUBPROTOCOL} ${name}`, list = change(JSON.parse(globalThis[storage].getItem(key)) ?? []);
    globalThis[storage].setItem(key, JSON.stringify(list.slice(-most)));
    return true;
  } catch {
    return false; // There is no storage, as in a worker, or it is full.
  }
}

const changeStored = (url, change) => changeList("sessionStorage", url.origin + url.pathname, MAX_STORED, change);

// putStored replaces the session that has a ticket, and returns the new ticket.
function putStored(url, replaced, session) {
  const ticket = crypto.getRandomValues(new Uint32Array(2)).join();
  const added = session ? [{ ...session, ticket }] : [];
  return changeStored(url, list => [...list.filter(s => s.ticket !== replaced), ...added]) ? ticket : undefined;
}

// A query may choose the room, or only hold a pass that changes. So a session
// from another query is worth a try, if none is from the same.
function takeStored(url, ticket, since = 0) {
  let found;
  changeStored(url, list => {
    const recent = list.filter(s => s.at >= since);
    found = list.find(s => s.ticket === ticket) ?? recent.findLast(s => s.query === url.search) ?? recent.at(-1);
    return list.filter(s => s !== found);
  });
  if (found) {
    changeList("localStorage", "taken", MAX_TAKEN, taken => {
      if (!taken.includes(found.ticket)) return [...taken, found.ticket];
      found = undefined;
      return taken;
    });
  }
  return found;
}

const newToken = () => crypto.getRandomValues(new Uint8Array(16));
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));

class Room extends EventTarget {
  self;
  error;
  #urls;
  #options;
  #token = newToken();
  #session;
  #copy;
  #inputs;
  #maxInputBytes;
  #pending = []; // the inputs after number #acked; the copy reflects those up to #applied
  #acked = 0;
  #applied = 0;
  #line; // the current connection
  #leaving = false;
  #joined = false;
  #ticket; // of what this client has stored
  #storedAt;
  #recalled; // what it has taken from storage, until a frame bears that out
  #hidden = false; // from pagehide to pageshow
  #pause; // from pagehide until the session is back
  #listening = new AbortController();
  #ended;

  constructor(url, options) {
    super();
    this.#options = { timeoutMs: 5000, resume: true, ...options };
    this.#urls = [url, ...(options.fallbacks ?? [])].map(socketURL);
    if (this.#options.resume) this.#adopt(takeStored(this.#urls[0]));
    const { signal } = this.#listening;
    globalThis.addEventListener?.("pagehide", () => this.#hide(), { signal });
    globalThis.addEventListener?.("pageshow", () => this.#show(), { signal });
    globalThis.document?.addEventListener("freeze", () => this.#hangUpIfHidden(), { signal });
    this.#ended = this.#run().catch(error => error).then(error => this.#end(error));
  }

  get tick() { return this.#copy.tick; }
  get step() { return this.#copy.stepMs / 1000; }
  get connected() { return Boolean(this.#line?.welcomed); }
  get pending() { return this.#pending.length; }

  get(component, entity) { return this.#copy.get(component, entity); }
  all(component) { return this.#copy.collect(component, samples => samples.at(-1).value); }
  interpolate(component, blend) { return this.#copy.interpolate(component, performance.now(), blend); }
  getResource(resource) { return this.#copy.table(resource, "resource").tracks.get(0)?.samples.at(-1).value; }
  drain(event) { return this.#copy.table(event, "event").events.splice(0); }

  predict(component, input, step) {
    const value = this.get(component, this.self);
    if (value === undefined) return undefined;
    const unapplied = this.#pending.slice(this.#applied - this.#acked).filter(p => p.name === input && "value" in p);
    return unapplied.reduce((predicted, pending) => step(predicted, pending.value), structuredClone(value));
  }

  send(name, value) { this.#enqueue(name, value); }
  submit(name, value) { return new Promise((resolve, reject) => this.#enqueue(name, value, { resolve, reject })); }

  close() {
    this.#leaving = true;
    if (this.#hidden) this.#store();
    if (this.connected) this.#flush();
    else this.#line?.finish({ text: "the client is closed" });
    return this.#ended;
  }

  #enqueue(name, value, waiter) {
    if (this.error || this.#leaving) throw this.error ?? new ReplicaError("closed", "the client is closed");
    const type = this.#inputs.get(name), w = new Writer();
    if (!type) throw new ReplicaError("model", `the room takes ${[...this.#inputs.keys()].join(", ")}, but no ${name}`);
    type.codec.write(w, value, name);
    const bytes = w.end();
    if (bytes.length > this.#maxInputBytes) {
      throw new ReplicaError("limit", `a ${name} of ${bytes.length} bytes is past the room's limit of ${this.#maxInputBytes}`);
    }
    if (this.pending === MAX_PENDING) throw new ReplicaError("limit", `${MAX_PENDING} inputs are unacknowledged already`);
    // Prediction gets the value as the server will read it.
    this.#pending.push({ name, bytes, waiter, schema: type.schema, value: type.codec.read(new Reader(bytes)) });
    if (this.#hidden) this.#store();
    this.#flush();
  }

  // The page's own listeners may yet send or close, so hanging up waits for them.
  #hide() {
    const pause = this.#pause ??= {};
    pause.over ??= new Promise(resolve => { pause.end = resolve; });
    this.#hidden = true;
    this.#store();
    this.#flush();
    setTimeout(() => this.#hangUpIfHidden());
  }

  #hangUpIfHidden() {
    if (this.#hidden) this.#line?.finish({ hidden: true, text: "the page is hidden" });
  }

  // The browser has kept the page. Meanwhile, another may have had the session.
  async #show() {
    if (!this.#hidden) return;
    this.#hangUpIfHidden();
    this.#hidden = false;
    const pause = this.#pause;
    if (pause.ending) return;
    pause.ending = true;
    if (this.#ticket && !this.#leaving) await this.#takeBack();
    this.#pause = undefined;
    pause.end();
  }

  // A page may be shown before the one that it replaces has stored the session.
  async #takeBack() {
    const take = () => !this.#hidden && takeStored(this.#urls[0], this.#ticket, this.#storedAt), before = this.pending;
    let stored = take();
    for (let waited = 0; !stored && (waited < HANDOVER_MS || this.#hidden); waited += HANDOVER_POLL_MS) {
      await sleep(HANDOVER_POLL_MS);
      stored = take();
    }
    if (stored?.ticket !== this.#ticket) {
      const meanwhile = this.#pending.splice(before);
      this.#adopt(stored);
      this.#pending.push(...meanwhile);
    }
    this.#ticket = undefined;
  }

  #store() {
    if (!this.#options.resume || this.#pause?.ending) return;
    const [url] = this.#urls, pending = this.#pending.map(({ name, schema, bytes }) => ({ name, schema, bytes: [...bytes] }));
    const query = this.#recalled?.query ?? url.search, at = this.#storedAt = Date.now();
    const session = { query, at, token: [...this.#token], session: this.#session, acked: this.#acked, pending };
    this.#ticket = putStored(url, this.#ticket, !this.#leaving && session);
  }

  // adopt goes on with a stored session, or else as a new member.
  #adopt(stored) {
    this.#abandon(new ReplicaError("session_lost", "another page has had the session"));
    const { token = newToken(), session, acked = 0, pending = [] } = stored ?? {};
    [this.#recalled, this.#token, this.#session, this.#acked, this.#applied] = [stored, token, session, acked, acked];
    this.#pending = pending.map(input => ({ ...input, bytes: Uint8Array.from(input.bytes) }));
  }

  async #run() {
    for (let attempt = 0, backoff = FIRST_BACKOFF_MS; ; attempt++) {
      const { opened, welcomed, hidden, advice, text } = await this.#follow(this.#urls[attempt % this.#urls.length]);
      const roundOver = (attempt + 1) % this.#urls.length === 0;
      if (advice === STOP && opened && this.#recalled) {
        this.#adopt(undefined); // The stored session is of no use.
      } else if (advice === STOP && !this.#leaving) {
        if (!this.#joined && !opened) this.#store(); // The page may try again with a new pass.
        throw new ReplicaError("refused", text);
      } else if (!this.#joined && roundOver && !hidden) {
        this.#store();
        throw new ReplicaError("unavailable", text);
      }
      if (welcomed) backoff = FIRST_BACKOFF_MS;
      if (!this.#leaving && (welcomed || roundOver)) {
        await sleep(backoff * (1 + Math.random()) / 2);
        backoff = Math.min(2 * backoff, LAST_BACKOFF_MS);
      }
      while (this.#pause && !this.#leaving) await this.#pause.over;
      if (this.#leaving) return new ReplicaError("closed", "the client is closed");
    }
  }

  async #follow(url) {
    for (let moves = 0; ; moves++) {
      const result = await this.#connect(url);
      if (!result.opened && !result.hidden && !this.#leaving) return await askWhy(url, this.#options.timeoutMs) ?? result;
      if (result.advice !== MOVE || moves === MAX_MOVES || this.#leaving) return result;
      const { search } = url;
      url = socketURL(result.text);
      url.search ||= search;
    }
  }

  // connect resolves when the connection has ended.
  #connect(url) {
    return new Promise((resolve, reject) => {
      const socket = new WebSocket(url, SUBPROTOCOL);
      const line = this.#line = { socket, opened: false, welcomed: false, written: 0, seen: 0, confirmed: 0, confirmedAt: 0 };
      let silence;
      const listen = () => {
        clearTimeout(silence);
        silence = setTimeout(() => line.finish({ text: "the server is silent" }), this.#options.timeoutMs);
      };
      line.finish = (goodbye, error) => {
        clearTimeout(silence);
        socket.onopen = socket.onmessage = socket.onclose = this.#line = null;
        socket.close();
        if (line.welcomed) this.dispatchEvent(new Event("disconnect"));
        if (error) reject(error);
        else resolve({ ...line, ...goodbye });
      };
      socket.binaryType = "arraybuffer";
      socket.onclose = () => line.finish({ text: "the connection failed" });
      socket.onopen = () => {
        line.opened = true;
        socket.send(new Writer().numbers(HELLO).put(this.#token).numbers(this.#acked).end());
      };
      socket.onmessage = ({ data }) => {
        listen();
        try {
          this.#receive(new Reader(new Uint8Array(data)), line);
        } catch (error) {
          line.finish(null, error);
        }
      };
      listen();
    });
  }

  #receive(r, line) {
    const events = ["frame"];
    while (!r.done) {
      const kind = r.number();
      if (kind === GOODBYE) return line.finish({ advice: r.number(), text: r.text() });
      if (kind === WELCOME) events.unshift(...this.#welcome(r, line));
      else if (kind === FULL || kind === DELTA) this.#frame(r, line, kind === FULL);
      else r.bytes(); // A later kind, which a client can do without.
      if (line !== this.#line) return;
    }
    for (const name of events) this.dispatchEvent(new Event(name));
    this.#flush();
  }

  #welcome(r, line) {
    const session = r.number(), fresh = session !== this.#session, before = this.self;
    this.self = entityOf(r.number(), r.number());
    const catalog = JSON.parse(r.text());
    if (fresh) this.#abandon(new ReplicaError("session_lost", "the room has forgotten the session"));
    // If the query has chosen another room, the session is still good for its own.
    if (fresh && this.#recalled && this.#recalled.query !== this.#urls[0].search) putStored(this.#urls[0], undefined, this.#recalled);
    this.#session = session;
    this.#inputs = typesOf(catalog.inputs);
    this.#maxInputBytes = catalog.maxInputBytes;
    this.#copy = new Copy(catalog, this.#options.delayMs, this.#copy);
    for (const input of this.#pending) {
      const type = this.#inputs.get(input.name);
      expect(type?.schema === input.schema, `the room's input ${input.name}`, "unchanged while one is unacknowledged");
      input.value ??= type.codec.read(new Reader(input.bytes));
    }
    line.welcomed = true;
    return fresh || this.self !== before ? ["join", "connect"] : ["connect"];
  }

  #frame(r, line, full) {
    const tick = r.number();
    this.#applied = r.number();
    if (this.#applied > this.#acked + this.pending) return line.finish({ advice: STOP, text: "another client has used the session" });
    [this.#joined, this.#recalled] = [true, undefined];
    for (let receipts = r.number(); receipts > 0; receipts--) {
      const appliedAt = tick - r.number();
      this.#pending.shift().waiter?.resolve(appliedAt);
      this.#acked++;
    }
    line.seen++;
    this.#copy.apply(r, tick, full, performance.now());
  }

  #flush() {
    if (!this.connected || this.#line.socket.readyState !== WebSocket.OPEN) return;
    const line = this.#line, now = performance.now();
    const write = w => {
      line.socket.send(w.end());
      [line.confirmed, line.confirmedAt] = [line.seen, now];
    };
    line.written = Math.max(line.written, this.#acked);
    while (line.written - this.#acked < Math.min(this.pending, INPUT_WINDOW)) {
      const { name, bytes } = this.#pending[line.written++ - this.#acked];
      write(new Writer().numbers(INPUT, line.seen, line.written, this.#inputs.get(name).place).bytes(bytes));
    }
    // A page that goes cannot wait for receipts.
    if (this.#leaving && (this.pending === 0 || this.#hidden)) write(new Writer().numbers(LEAVE));
    else if (line.seen - line.confirmed >= CONFIRM_FRAMES || now - line.confirmedAt >= CONFIRM_MS) {
      write(new Writer().numbers(SEEN, line.seen));
    }
  }

  #abandon(error) {
    for (const { waiter } of this.#pending.splice(0)) waiter?.reject(error);
  }

  #end(error) {
    this.error = error;
    this.#listening.abort();
    this.#abandon(error);
    this.dispatchEvent(new Event("close"));
  }
}

export function join(url, options = {}) {
  return new Promise((resolve, reject) => {
    const room = new Room(url, options);
    room.addEventListener("connect", () => resolve(room), { once: true });
    room.addEventListener("close", () => reject(room.error), { once: true });
  });
}
