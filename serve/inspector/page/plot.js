import { $, inView, offer, show } from "./dom.js";
import { select, selected } from "./entities.js";
import { plural, real, whole } from "./figures.js";
import { get, poll } from "./server.js";

const canvas = $("plot");
const heat = ["#3d7bff", "#2fa6ff", "#2fd5e8", "#57f0c0", "#c8f57e", "#ffd166", "#ff9a5c"]; // from slow to fast

let world; // null while there is no answer
let points = { x: [], y: [], index: [], generation: [], heat: [] };
let camera; // a centre, and the size of a pixel
let drawn; // the selection at the last drawing
let steered = false; // by the user, so it no longer follows the points

export function showPlot(state) {
	world = state?.world;
	if (!state) return;
	$("plot-panel").hidden = !world?.plots;
	offer($("plot-choice"), (world?.plots ?? []).map(p => [JSON.stringify(p), p.path ? `${p.component}.${p.path}` : p.component]));
	if (drawn !== selected) draw();
}

new ResizeObserver(() => {
	[canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
	if (!steered) follow();
	draw();
}).observe(canvas);

poll(66, async () => {
	const choice = $("plot-choice").value;
	if (!choice || !world || world.failure || !inView(canvas)) return;
	// A world that stands still is not asked again until its tick is seen to move.
	if (points.still && points.choice === choice && points.tick === world.tick) return;
	const fresh = await get("positions", JSON.parse(choice)).catch(() => null);
	if (!fresh) return;
	for (const key of ["x", "y", "index", "generation"]) fresh[key] ??= [];
	if (choice !== points.choice) [camera, steered, points] = [null, false, { index: [], heat: [] }];
	fresh.choice = choice;
	fresh.since = fresh.tick === points.tick ? points.since : performance.now();
	fresh.still = performance.now() - fresh.since > 1000;
	const moved = fresh.tick !== points.tick;
	fresh.heat = moved ? heatOf(fresh, points) : points.heat;
	points = fresh;
	if (!moved) return;
	if (!steered) follow();
	draw();
});

const quantiles = (values, ...shares) => {
	const sorted = Float64Array.from(values).sort();
	return shares.map(share => sorted[Math.round(share * (sorted.length - 1))]);
};

// heatOf colours each point by how far it has come since the last reading.
function heatOf(now, before) {
	const places = new Map(before.index.map((index, i) => [index, i]));
	const distances = now.index.map((index, i) => {
		const j = places.get(index);
		return j === undefined || before.generation[j] !== now.generation[i] ? 0 : Math.hypot(now.x[i] - before.x[j], now.y[i] - before.y[j]);
	});
	const [far] = quantiles(distances, 0.97);
	return distances.map(distance => far > 0 ? Math.min(heat.length - 1, Math.floor((heat.length - 1) * distance / far)) : 3);
}

// follow frames the bulk of the points, since a few that have escaped would shrink the rest to a dot.
function follow() {
	if (points.x.length === 0 || canvas.clientWidth === 0) return;
	const span = values => {
		const [least, low, high, most] = quantiles(values, 0, 0.08, 0.92, 1);
		const slack = values.length < 100 || low === high ? Infinity : (high - low) / 4;
		return [Math.max(least, low - slack), Math.min(most, high + slack)];
	};
	const [left, right] = span(points.x), [bottom, top] = span(points.y);
	const pixel = 1.15 * Math.max((right - left) / canvas.clientWidth, (top - bottom) / canvas.clientHeight) || 0.05;
	const goal = { x: (left + right) / 2, y: (bottom + top) / 2, pixel };
	const near = camera && Math.abs(Math.log(pixel / camera.pixel)) < 0.5 && Math.hypot(goal.x - camera.x, goal.y - camera.y) < 100 * pixel;
	if (!near) camera = goal;
	for (const key in goal) camera[key] += (goal[key] - camera[key]) * 0.08;
}

const screenX = x => canvas.clientWidth / 2 + (x - camera.x) / camera.pixel;
const screenY = y => canvas.clientHeight / 2 - (y - camera.y) / camera.pixel;
const idOf = i => `${points.index[i]}v${points.generation[i]}`;

// A point is stamped from a picture, which is far cheaper than filling a gradient.
const stamps = heat.map(colour => {
	const stamp = new OffscreenCanvas(32, 32), pen = stamp.getContext("2d");
	const glow = pen.createRadialGradient(16, 16, 0, 16, 16, 16);
	for (const [at, alpha] of [[0, "ff"], [0.22, "dd"], [0.36, "28"], [1, "00"]]) glow.addColorStop(at, colour + alpha);
	pen.fillStyle = glow;
	pen.fillRect(0, 0, 32, 32);
	return stamp.transferToImageBitmap();
});

function draw() {
	const width = canvas.clientWidth, height = canvas.clientHeight;
	const pen = canvas.getContext("2d");
	pen.reset();
	if (!camera || width === 0) return;
	drawn = selected;
	pen.scale(canvas.width / width, canvas.height / height);
	drawGrid(pen, width, height);

	const count = points.x.length, size = Math.max(7, Math.min(22, 360 / Math.sqrt(count)));
	const left = screenX(camera.x) - size / 2, top = screenY(camera.y) - size / 2;
	pen.globalCompositeOperation = "lighter";
	pen.globalAlpha = count > 1000 ? 0.75 : 1;
	for (let i = 0; i < count; i++) {
		const x = left + (points.x[i] - camera.x) / camera.pixel, y = top - (points.y[i] - camera.y) / camera.pixel;
		if (x > -size && x < width && y > -size && y < height) pen.drawImage(stamps[points.heat[i] ?? 3], x, y, size, size);
	}
	const chosen = points.index.indexOf(parseInt(selected));
	if (chosen >= 0 && idOf(chosen) === selected) {
		const x = screenX(points.x[chosen]), y = screenY(points.y[chosen]);
		Object.assign(pen, { globalAlpha: 1, globalCompositeOperation: "source-over", font: "12px system-ui, sans-serif", fillStyle: "#050c14e0" });
		pen.fillRect(x + 12, y - 10, pen.measureText(selected).width + 10, 20);
		pen.fillStyle = "#fff";
		pen.fillText(selected, x + 17, y + 4);
		pen.beginPath();
		pen.arc(x, y, 8, 0, 2 * Math.PI);
		for ([pen.strokeStyle, pen.lineWidth] of [["#050c14", 5], ["#ff5c8a", 2]]) pen.stroke();
	}

	const total = world?.components?.find(c => c.name === JSON.parse(points.choice).component)?.count;
	const shown = count >= 4000 && total > count ? `${whole(count)} of ${whole(total)} entities` : plural(count, "entity", "entities");
	show($("plot-note"), `${shown} · warmer is faster`);
	$("plot-fit").hidden = !steered;
}

function drawGrid(pen, width, height) {
	const rough = 70 * camera.pixel, power = 10 ** Math.floor(Math.log10(rough));
	const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
	const marks = (centre, pixels) => Array.from({ length: Math.ceil(pixels / 70) + 1 },
		(_, i) => (Math.ceil((centre - pixels / 2 * camera.pixel) / step) + i) * step);
	pen.font = "10px system-ui, sans-serif";
	const line = (x, y, w, h, label, labelX, labelY) => {
		pen.fillStyle = "#7fb4dd14";
		pen.fillRect(x, y, w, h);
		pen.fillStyle = "#6f8ca3";
		pen.fillText(real(label, 9), labelX, labelY);
	};
	for (const x of marks(camera.x, width)) line(Math.round(screenX(x)), 0, 1, height, x, screenX(x) + 4, height - 6);
	for (const y of marks(camera.y, height)) {
		if (screenY(y) > 44 && screenY(y) < height - 20) line(0, Math.round(screenY(y)), width, 1, y, 6, screenY(y) - 4);
	}
}

function steer(right, down, zoom = 1) {
	steered = true;
	camera = { x: camera.x + right * camera.pixel, y: camera.y - down * camera.pixel, pixel: camera.pixel * zoom };
	draw();
}

// A plain wheel scrolls the page. A pinch arrives as a wheel with Ctrl.
canvas.addEventListener("wheel", event => {
	if (!camera || !event.ctrlKey && !event.metaKey) return;
	event.preventDefault();
	const zoom = Math.exp(Math.max(-0.3, Math.min(0.3, event.deltaY / 100)));
	steer((event.offsetX - canvas.clientWidth / 2) * (1 - zoom), (event.offsetY - canvas.clientHeight / 2) * (1 - zoom), zoom);
}, { passive: false });

let dragged = 0;
canvas.onpointerdown = () => { dragged = 0; };
canvas.onpointermove = event => {
	if (!camera || event.buttons !== 1 || event.pointerType === "touch") return;
	dragged += Math.hypot(event.movementX, event.movementY);
	if (dragged > 4) steer(-event.movementX, -event.movementY);
};
canvas.onclick = event => {
	if (!camera || dragged > 4) return;
	let nearest = null, least = 20;
	points.x.forEach((x, i) => {
		const distance = Math.hypot(screenX(x) - event.offsetX, screenY(points.y[i]) - event.offsetY);
		if (distance < least) [nearest, least] = [idOf(i), distance];
	});
	select(nearest);
	draw();
};
$("plot-fit").onclick = () => {
	[camera, steered] = [null, false];
	follow();
	draw();
};
