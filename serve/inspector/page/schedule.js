import { $, empty, h, show, svg } from "./dom.js";
import { duration, largest, plural, sum, whole } from "./figures.js";

const palette = ["#14b8a6", "#5b8def", "#f2a33c", "#e8628c", "#9b7bea", "#7cb83f", "#2bb3dd", "#e5714b"];
const percent = share => share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;

const columns = 128;
let lengths = [], newest; // of the latest timed ticks

export function showSchedule({ schedule, world }) {
	$("schedule-panel").hidden = !schedule;
	if (!schedule) return;
	const stages = schedule.stages ?? [];
	const systems = stages.flatMap(stage => stage.systems);
	const colours = new Map(systems.map((system, i) => [system.name, palette[i % palette.length]]));
	const paint = name => `--colour: ${colours.get(name) ?? "#94a3b0"}`;
	const totals = [...systems.map(system => sum(system.shards)), sum(schedule.sync)];
	const longest = largest(totals), all = sum(totals);

	const row = (label, name, shards) => h("div", { class: "system", style: paint(name) },
		h("span", { class: "cut", title: label }, label),
		h("div", { class: "shares" }, (shards ?? []).map((time, shard) =>
			time > 0 && h("i", { style: `width: ${(100 * time / longest).toFixed(1)}%`, title: `shard ${shard}: ${duration(time)}` }))),
		h("span", {}, shards ? duration(sum(shards)) : "–"),
		h("span", { class: "note" }, shards && all > 0 && percent(sum(shards) / all)));

	show($("schedule"),
		stages.length === 0 && empty("This world has no systems."),
		stages.map((stage, i) => h("div", { class: "stage" },
			h("div", { class: "note cut", title: stage.reason }, h("b", {}, `Stage ${i + 1}`), stage.reason && `after a sync, since ${stage.reason}`),
			stage.systems.map(system => row(system.name, system.name, system.shards)))),
		schedule.sync && h("div", { class: "stage" }, row("all syncs", "", schedule.sync)));
	show($("schedule-note"), schedule.timed
		? `mean of ${plural(schedule.timed, "tick")}, summed over shards`
		: "times appear with the next tick");
	if (schedule.last && schedule.last.tick !== newest) {
		[lengths, newest] = [[...lengths, ...schedule.lengths].slice(-columns), schedule.last.tick];
		show($("lengths"), chart());
	}
	show($("timeline"), schedule.last && timeline(schedule.last, world.shards, paint));
}

function chart() {
	const sorted = lengths.toSorted((a, b) => a - b), longest = sorted.at(-1);
	const bars = lengths.map((length, i) => `M${columns - lengths.length + i} 100h.7v${(-100 * length / Math.max(longest, 1)).toFixed(1)}h-.7`);
	return [
		h("div", { class: "note between" },
			h("span", {}, `Last ${plural(lengths.length, "timed tick")}`),
			h("span", {}, `median ${duration(sorted[sorted.length >> 1])} · longest ${duration(longest)}`)),
		h("div", { class: "bars" }, svg("svg", { viewBox: `0 0 ${columns} 100`, preserveAspectRatio: "none" }, svg("path", { d: bars.join("") }))),
	];
}

function timeline({ tick, duration: length, slices, omitted }, shards, paint) {
	const lanes = Array.from({ length: Math.min(shards, 64) }, () => []);
	for (const slice of slices ?? []) (lanes[slice.shard] ??= []).push(slice);
	const place = time => (1000 * time / Math.max(length, 1)).toFixed(1);
	return [
		h("div", { class: "note between" },
			h("span", {}, `Tick ${whole(tick)}`, omitted > 0 && `, without its ${whole(omitted)} shortest slices`), h("span", {}, duration(length))),
		h("div", { class: "lanes" }, lanes.map((lane, shard) => h("div", { class: "lane" },
			h("span", { class: "note" }, `shard ${shard}`),
			svg("svg", { viewBox: "0 0 1000 1", preserveAspectRatio: "none" }, lane.map(slice =>
				svg("rect", { x: place(slice.start), width: Math.max(place(slice.duration), 0.7), height: 1, style: paint(slice.system) },
					svg("title", {}, `${slice.system || "sync"}: ${duration(slice.duration)}`))))))),
	];
}
