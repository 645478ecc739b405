import { $, empty, h, show } from "./dom.js";
import { plural, whole } from "./figures.js";
import { get, poll } from "./server.js";

let counts, fetched;

export function showCauses(records) {
	const first = !counts;
	counts = records;
	show($("causes-note"), `${plural(records.error, "error")} · ${plural(records.warn, "warning")}`);
	if (first) refresh();
}

const refresh = poll(1000, async () => {
	const level = $("level").value, wanted = JSON.stringify([level, counts]);
	// New trees push the old ones down, so they wait while a stack is being read.
	const reading = $("causes").querySelector("details[open]");
	if (!counts || wanted === fetched || reading) return;
	const forest = await get("diagnostics", { level }).catch(() => null);
	if (!forest) return;
	fetched = wanted;
	show($("causes"),
		forest.roots ? h("ul", {}, forest.roots.map(tree)) : empty("Nothing has been reported. A failure appears here under its cause."),
		forest.omitted > 0 && empty(`${plural(forest.omitted, "older record")} not shown`));
});

$("level").onchange = () => {
	show($("causes"));
	fetched = null;
	refresh();
};

function tree(node) {
	const facts = [node.code, node.source, node.tick != null && `tick ${whole(node.tick)}`, new Date(node.time).toLocaleTimeString("en-GB")];
	return h("li", {},
		h("div", { class: `record ${node.level}`, title: node.level },
			node.omitted > 0 && h("div", { class: "note" }, `after ${plural(node.omitted, "record")} cut from the chain`),
			h("span", { class: "message" }, node.message, node.via && `: ${node.via}`),
			node.count > 1 && h("span", { class: "pill" }, `× ${whole(node.count)}`),
			node.code && h("span", { class: "note" }, facts.filter(Boolean).join(" · ")),
			node.stack && h("details", {}, h("summary", {}, "stack"), h("pre", {}, node.stack))),
		node.effects && h("ul", {}, node.effects.map(tree)));
}
