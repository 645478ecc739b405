export const WIDTH = 1200, HEIGHT = 800;
const SIGHT = 220, MARGIN = 36, TRAIL_MS = 650, RIPPLE_MS = 500, TURN = 2 * Math.PI;
const SHORE = new Path2D();
SHORE.roundRect(-14, -14, WIDTH + 28, HEIGHT + 28, 30);

const radiusOf = player => 16 + 2 * Math.sqrt(player.points);
const colour = (hue, light, alpha = 1) => `hsl(${hue} 88% ${light}% / ${alpha})`;
const pelletHue = ({ X, Y }) => 150 + (X * 7 + Y * 13) % 60;

export class Painter {
  #canvas;
  #pen;
  #view = { scale: 1, left: 0, top: 0 };
  #trails = new Map();
  #pellets = new Map();
  #ripples = [];

  constructor(canvas) {
    this.#canvas = canvas;
    this.#pen = canvas.getContext("2d");
  }

  toField(x, y) {
    const { scale, left, top } = this.#view;
    return { X: (x - left) / scale, Y: (y - top) / scale };
  }

  paint(now, pellets, gems, players) {
    this.#fit();
    this.#water();
    for (const [entity, pellet] of this.#pellets) if (!pellets.has(entity)) this.#ripples.push({ ...pellet, at: now });
    this.#pellets = pellets;
    this.#ripples = this.#ripples.filter(ripple => now - ripple.at < RIPPLE_MS);
    this.#trails = new Map(players.map(({ entity, X, Y }) => {
      const trail = (this.#trails.get(entity) ?? []).filter(point => now - point.at < TRAIL_MS);
      const jumped = trail.length > 0 && Math.hypot(trail.at(-1).X - X, trail.at(-1).Y - Y) > 100;
      return [entity, [...(jumped ? [] : trail), { X, Y, at: now }]];
    }));

    for (const player of players) if (player.self) this.#sight(player);
    for (const ripple of this.#ripples) {
      const age = (now - ripple.at) / RIPPLE_MS;
      this.#ring(ripple, 6 + 34 * age, colour(pelletHue(ripple), 75, 0.7 * (1 - age)), 2);
    }
    for (const pellet of pellets.values()) {
      this.#glow(pellet, 17, pelletHue(pellet), 0.4);
      this.#disc(pellet, 4.2 + 0.7 * Math.sin(now / 400 + pellet.X), colour(pelletHue(pellet), 76));
    }
    for (const gem of gems.values()) this.#gem(gem, now);
    for (const player of players.sort((a, b) => a.points - b.points)) this.#player(player, now);
    for (const player of players) this.#name(player);
  }

  #fit() {
    const canvas = this.#canvas, { clientWidth: width, clientHeight: height } = canvas, ratio = devicePixelRatio;
    const size = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const scale = Math.min(width / (WIDTH + 2 * MARGIN), height / (HEIGHT + 2 * MARGIN));
    const view = this.#view = { scale, left: (width - WIDTH * scale) / 2, top: (height - HEIGHT * scale) / 2 };
    this.#pen.reset();
    this.#pen.setTransform(scale * ratio, 0, 0, scale * ratio, view.left * ratio, view.top * ratio);
  }

  #water() {
    const pen = this.#pen, depth = pen.createRadialGradient(WIDTH / 2, HEIGHT / 2, 60, WIDTH / 2, HEIGHT / 2, WIDTH * 0.62);
    depth.addColorStop(0, "#0d4058");
    depth.addColorStop(1, "#061d2f");
    Object.assign(pen, { fillStyle: depth, strokeStyle: "#5fe3d355", lineWidth: 2 });
    pen.fill(SHORE);
    pen.stroke(SHORE);
    pen.fillStyle = "#9fe8f522";
    for (let x = 40; x < WIDTH; x += 40) for (let y = 40; y < HEIGHT; y += 40) pen.fillRect(x - 1, y - 1, 2, 2);
  }

  #sight(player) {
    this.#pen.save();
    this.#pen.clip(SHORE);
    this.#disc(player, SIGHT, "#bff6ff0b");
    this.#pen.setLineDash([3, 9]);
    this.#ring(player, SIGHT, "#bff6ff55", 1.5);
    this.#pen.restore();
  }

  #gem(gem, now) {
    const pen = this.#pen, half = 11 + 2 * Math.sin(now / 250);
    this.#glow(gem, 44, 42, 0.55);
    for (const [side, light] of [[-1, 74], [1, 56]]) {
      pen.beginPath();
      for (const [x, y] of [[0, -16], [side * half, 0], [0, 16]]) pen.lineTo(gem.X + x, gem.Y + y);
      pen.fillStyle = colour(42, light);
      pen.fill();
    }
  }

  #player(player, now) {
    const pen = this.#pen, { X, Y, hue } = player, radius = radiusOf(player), trail = this.#trails.get(player.entity);
    pen.globalAlpha = player.here ? 1 : 0.3;
    for (const point of trail) {
      const life = 1 - (now - point.at) / TRAIL_MS;
      this.#disc(point, radius * life, colour(hue, 62, Math.min(0.3, 4 / trail.length) * life));
    }
    this.#glow(player, 2.2 * radius, hue, 0.5);
    const body = pen.createRadialGradient(X - radius / 3, Y - radius / 2.5, 1, X, Y, radius);
    body.addColorStop(0, colour(hue, 84));
    body.addColorStop(1, colour(hue, 54));
    this.#disc(player, radius, body);
    if (player.self) this.#ring(player, radius + 5, "#fff", 2.5);

    const past = trail.at(-Math.min(4, trail.length)), moving = past.X !== X || past.Y !== Y;
    const heading = moving ? Math.atan2(Y - past.Y, X - past.X) : TURN / 4;
    for (const side of [-0.75, 0.75]) {
      const eye = { X: X + 0.48 * radius * Math.cos(heading + side), Y: Y + 0.48 * radius * Math.sin(heading + side) };
      this.#disc(eye, 0.24 * radius, "#fff");
      this.#disc({ X: eye.X + 0.08 * radius * Math.cos(heading), Y: eye.Y + 0.08 * radius * Math.sin(heading) }, 0.13 * radius, "#082234");
    }
    pen.globalAlpha = 1;
  }

  #name(player) {
    const pen = this.#pen, y = Math.max(player.Y - radiusOf(player) - 13, 0);
    Object.assign(pen, { font: "600 17px system-ui, sans-serif", textAlign: "center", lineJoin: "round", lineWidth: 4, strokeStyle: "#04131faa", fillStyle: "#fff" });
    pen.strokeText(player.name, player.X, y);
    pen.fillText(player.name, player.X, y);
  }

  #glow(at, radius, hue, alpha) {
    const glow = this.#pen.createRadialGradient(at.X, at.Y, 0, at.X, at.Y, radius);
    glow.addColorStop(0, colour(hue, 60, alpha));
    glow.addColorStop(1, colour(hue, 60, 0));
    this.#disc(at, radius, glow);
  }

  #circle(at, radius, style) {
    this.#pen.beginPath();
    this.#pen.arc(at.X, at.Y, radius, 0, TURN);
    return Object.assign(this.#pen, style);
  }

  #disc(at, radius, fillStyle) { this.#circle(at, radius, { fillStyle }).fill(); }
  #ring(at, radius, strokeStyle, lineWidth) { this.#circle(at, radius, { strokeStyle, lineWidth }).stroke(); }
}
