import { $, h, show, svg } from "./dom.js";
import { brief, largest, plural, sum } from "./figures.js";

const boxHeight = 76, narrowest = 140, widest = 230, gap = 36, margin = 12;

export function showPipelines(pipelines, rates) {
	const room = $("tiles").clientWidth - 32;
	show($("pipelines"), pipelines.map(({ name, stages, error }) => h("section", {},
		h("div", { class: "head" },
			h("h2", {}, h("span", { class: "note" }, "Pipeline "), name),
			h("span", { class: error ? "error toned" : "note" },
				error ?? `${plural(stages.length, "stage")} · ${plural(sum(stages.map(s => s.Dead)), "dead letter")}`)),
		h("div", { class: "graph" }, stages.length > 0 && graph(stages, room, stage => rates.of(JSON.stringify([name, stage.Name]), stage.Out))))));
}

// graph puts each stage one rank past its furthest input. Ranks run across if they fit, else down.
function graph(stages, room, rateOf) {
	const nodes = new Map(), ranks = [];
	for (const stage of stages) {
		const inputs = (stage.Inputs ?? []).map(name => nodes.get(name)).filter(Boolean);
		const node = { stage, inputs, rank: largest([-1, ...inputs.map(input => input.rank)]) + 1, rate: rateOf(stage) };
		nodes.set(stage.Name, node);
		(ranks[node.rank] ??= []).push(node);
	}
	const breadth = largest(ranks.map(rank => rank.length));
	const fitted = (room + gap) / ranks.length - gap;
	const across = fitted >= narrowest;
	const boxWidth = Math.floor(Math.max(narrowest, Math.min(widest, across ? fitted : (room + margin) / breadth - margin)));
	const [along, beside] = across ? [boxWidth, boxHeight] : [boxHeight, boxWidth];
	const point = (a, b) => across ? [a, b] : [b, a];
	ranks.forEach(rank => rank.forEach((node, i) => {
		node.a = node.rank * (along + gap);
		node.b = (i + (breadth - rank.length) / 2) * (beside + margin);
	}));

	const wire = (from, to) => {
		const a = from.a + along, b = from.b + beside / 2, c = to.a - 6, d = to.b + beside / 2;
		const flowing = from.rate > 0 ? "flowing" : "";
		return [
			svg("path", { class: `wire ${flowing}`, d: `M${point(a, b)} C${point((a + c) / 2, b)} ${point((a + c) / 2, d)} ${point(c, d)}` }),
			svg("polygon", { class: `arrow ${flowing}`, points: `${point(c - 1, d - 4.5)} ${point(c + 6, d)} ${point(c - 1, d + 4.5)}` }),
		];
	};
	const all = [...nodes.values()];
	const [width, height] = point(ranks.length * (along + gap) - gap, breadth * (beside + margin) - margin);
	return svg("svg", { width, height },
		all.map(node => node.inputs.map(input => wire(input, node))),
		all.map(node => {
			const [x, y] = point(node.a, node.b);
			return svg("foreignObject", { x, y, width: boxWidth, height: boxHeight }, box(node));
		}));
}

function box({ stage, rate }) {
	const how = stage.Ended ? "ended" : stage.Fused ? "fused" : stage.Workers > 1 ? `× ${stage.Workers}` : "";
	const counts = { in: stage.In, out: stage.Out, queued: stage.Queued, held: stage.Held, dead: stage.Dead, retried: stage.Retries, late: stage.Late };
	const spell = (...keys) => keys.filter(key => counts[key] > 0).map(key => `${brief(counts[key])} ${key}`).join(" · ");
	return h("div", { class: `box ${stage.Ended ? "ended" : ""}`, title: `${stage.Name}: ${spell(...Object.keys(counts))}` },
		h("div", { class: "between" }, h("b", { class: "cut" }, stage.Name), h("span", { class: "note" }, how)),
		h("div", { class: "figure" }, rate == null ? "–" : brief(rate), h("span", { class: "note" }, " out a second")),
		h("div", { class: "note cut" },
			stage.Dead > 0 && [h("span", { class: "error toned" }, spell("dead")), " · "],
			spell("queued", "held", "retried", "late") || `${brief(stage.Out)} in all`));
}
