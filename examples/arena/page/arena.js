import { join } from "./rooms/replica.js";
import { HEIGHT, WIDTH, Painter } from "./paint.js";

const STRIDE = 11;
const KEYS = {
  ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1],
  KeyA: [-1, 0], KeyD: [1, 0], KeyW: [0, -1], KeyS: [0, 1],
};

const element = id => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The twin of Position.After in Go.
function after(position, move) {
  const scale = STRIDE / Math.max(Math.hypot(move.X, move.Y), 100);
  return { X: clamp(position.X + move.X * scale, 0, WIDTH), Y: clamp(position.Y + move.Y * scale, 0, HEIGHT) };
}

function showStatus(text, connected = false) {
  element("status").textContent = text;
  element("status").classList.toggle("connected", connected);
}

const query = new URLSearchParams(location.search);
const roomName = query.get("room") ?? "lagoon";
const hue = Math.floor(Math.random() * 360);
const painter = new Painter(element("field"));
element("name").value = (query.get("name") ?? "Guest").slice(0, 16);

export const room = await join("rooms/" + encodeURIComponent(roomName)).catch(error => {
  showStatus(error.message);
  throw error;
});

const introduce = () => room.send("Profile", { Name: element("name").value, Hue: hue });
const connected = () => showStatus("in " + roomName, true);
introduce();
connected();
room.addEventListener("join", introduce);
room.addEventListener("connect", connected);
room.addEventListener("disconnect", () => showStatus("reconnecting…"));
room.addEventListener("close", () => showStatus(room.error.message));
element("name").addEventListener("input", introduce);
element("name").addEventListener("change", event => event.target.blur());
addEventListener("pagehide", () => room.close());
addEventListener("pageshow", event => event.persisted && location.reload());

// Steering.

const held = new Set();
let pointer = null;
addEventListener("keydown", event => event.code in KEYS && event.target !== element("name") && held.add(event.code));
addEventListener("keyup", event => held.delete(event.code));
addEventListener("blur", () => held.clear());
for (const type of ["pointerdown", "pointermove", "pointerup", "pointerleave"]) {
  element("field").addEventListener(type, event => {
    pointer = event.buttons && type !== "pointerleave" ? painter.toField(event.offsetX, event.offsetY) : null;
  });
}

const predicted = () => room.predict("Position", "Move", after);

setInterval(() => {
  let [x, y] = [...held].reduce(([x, y], key) => [x + 100 * KEYS[key][0], y + 100 * KEYS[key][1]], [0, 0]);
  if (pointer) {
    const { X, Y } = predicted();
    [x, y] = [2 * (pointer.X - X), 2 * (pointer.Y - Y)];
  }
  const scale = 100 / Math.max(Math.hypot(x, y), 100);
  if ((x || y) && room.connected) room.send("Move", { X: Math.round(x * scale), Y: Math.round(y * scale) });
}, room.step * 1000);

// Showing.

// Others are shown a moment ago, and oneself a moment ahead. A player who was
// eaten jumps to the new place.
const glide = (a, b, fraction) =>
  Math.hypot(b.X - a.X, b.Y - a.Y) > 10 * STRIDE ? a : { X: a.X + (b.X - a.X) * fraction, Y: a.Y + (b.Y - a.Y) * fraction };

function players() {
  return Array.from(room.interpolate("Position", glide), ([entity, position]) => ({
    entity,
    ...position,
    self: entity === room.self,
    here: room.get("Member", entity).Here,
    points: room.get("Score", entity).Points,
    name: room.get("Profile", entity)?.Name ?? "",
    hue: room.get("Profile", entity)?.Hue ?? 0,
  }));
}

let own = predicted(), paintedAt = 0;
requestAnimationFrame(function paint(now) {
  const goal = predicted();
  own = Math.hypot(goal.X - own.X, goal.Y - own.Y) > 10 * STRIDE ? goal : glide(own, goal, 1 - Math.exp((paintedAt - now) / 45));
  paintedAt = now;
  painter.paint(now, room.all("Pellet"), room.all("Gem"), players().map(player => (player.self ? { ...player, ...own } : player)));
  requestAnimationFrame(paint);
});

// A name is whatever a stranger typed, so it is only ever set as text.
room.addEventListener("frame", () => {
  element("board").replaceChildren(...players().sort((a, b) => b.points - a.points).slice(0, 12).map(player => {
    const row = document.createElement("li");
    row.classList.toggle("self", player.self);
    row.classList.toggle("away", !player.here);
    row.style.setProperty("--hue", player.hue);
    row.appendChild(document.createElement("span")).textContent = player.name;
    row.appendChild(document.createElement("b")).textContent = player.points;
    return row;
  }));
  element("facts").textContent = `tick ${room.tick} · ${Math.round(1 / room.step)} Hz · ${room.all("Member").size} playing`;
});
