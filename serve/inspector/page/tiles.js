import { $, h, show, svg } from "./dom.js";
import { brief, duration, real, whole } from "./figures.js";

const kept = 120; // readings, which is a minute
const histories = new Map();

export function showTiles({ world, schedule, actors }, rates) {
	const tiles = [];
	if (world) {
		const seen = world.tick > 0 || !world.waiting;
		const pace = seen ? rates.of("tick", world.tick) : null;
		tiles.push(
			tile("pace", pace == null ? "Tick" : `Tick · ${brief(pace)} a second`, pace, () => whole(world.tick), seen),
			tile("time", "Time in a tick", schedule.timed ? schedule.mean : null, duration),
			tile("entities", "Entities", world.shards ? world.entities : null, whole));
	}
	tiles.push(
		tile("handled", "Messages a second", rates.of("handled", actors.handled), brief),
		tile("waiting", "Messages waiting", actors.waiting, whole));
	for (const { name, value, error } of world?.metrics ?? []) {
		tiles.push(error
			? h("div", { class: "tile warn", title: error }, h("div", { class: "note cut" }, name), h("div", { class: "toned cut" }, error))
			: tile(`metric ${name}`, name, value, real, true, false));
	}
	show($("tiles"), tiles);
}

// A model's metric is plotted between its extremes, to show a drift. The rest start at zero.
function tile(key, label, value, format, known = value != null, fromZero = true) {
	const history = [...histories.get(key) ?? [], ...(value == null ? [] : [value])].slice(-kept);
	histories.set(key, history);
	const low = Math.min(...history), high = Math.max(...history);
	const spell = key === "pace" ? brief : format;
	return h("div", { class: "tile", title: history.length > 0 && `lately from ${spell(low)} to ${spell(high)}` },
		h("div", { class: "note cut" }, label),
		h("div", { class: "figure cut" }, known ? format(value) : "–"),
		sparkline(history, fromZero ? 0 : low, fromZero && low === high ? 2 * high : high));
}

function sparkline(values, low, high) {
	const y = value => high > low ? 27 - 23 * (value - low) / (high - low) : 27;
	const points = values.map((value, i) => `${(100 * i / (values.length - 1)).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
	return svg("svg", { viewBox: "0 0 100 30", preserveAspectRatio: "none", "aria-hidden": true },
		values.length > 1 && [svg("polygon", { class: "area", points: `0,30 ${points} 100,30` }), svg("polyline", { class: "curve", points })]);
}
