import { $, empty, h, inView, offer, show } from "./dom.js";
import { real, whole } from "./figures.js";
import { get, poll } from "./server.js";

const pageSize = 15;
let readable = false;
let starts = [0]; // of the pages up to this one
let next;

// selected is the ID of the entity in the detail panel, if any.
export let selected = null;

export function select(id) {
	selected = id;
	refresh();
}

export function showEntities(state) {
	const world = state?.world, was = readable;
	readable = Boolean(world) && !world.failure;
	if (!state) return;
	$("browser").hidden = !readable;
	offer($("with"), [["", "All entities"], ...(world?.components ?? []).map(c => [c.name, `${c.name} (${whole(c.count)})`])
		.sort(([a], [b]) => a.localeCompare(b))]);
	if (readable && !was) refresh();
}

let asked = true; // since the last reading, which is otherwise made only in view
const hurry = poll(500, async () => {
	if (!readable || !asked && !inView($("browser"))) return;
	asked = false;
	await Promise.all([fill("entities", list), fill("detail", detail)]);
});

function refresh() {
	asked = true;
	hurry();
}

const fill = async (id, make) => show($(id), await make().catch(error => empty(error.message)));

async function list() {
	const page = await get("entities", { from: starts.at(-1), limit: pageSize, with: $("with").value });
	next = page.next;
	$("next").disabled = next == null;
	$("back").disabled = starts.length === 1;
	if (!page.entities) return empty("No entities here.");
	const names = [...new Set(page.entities.flatMap(entity => (entity.components ?? []).map(c => c.name)))].sort();
	return h("table", {},
		h("tr", {}, h("th", {}, "Entity"), names.map(name => h("th", {}, name))),
		page.entities.map(entity => h("tr", { "data-entity": entity.id, class: entity.id === selected && "selected" },
			h("td", {}, h("button", {}, entity.id), entity.omitted && h("span", { class: "note" }, ` +${entity.omitted}`)),
			names.map(name => h("td", { class: "mono" }, summary(entity.components?.find(c => c.name === name)))))));
}

function summary(value) {
	if (!value) return "";
	if (!value.leaves) return "✓";
	const short = text => /^-?\d*(\.\d+|(\.\d+)?e[-+]\d+)$/.test(text) ? real(Number(text), 3) : text;
	return value.leaves.map(leaf => short(leaf.text)).join(", ") + (value.cut ? ", …" : "");
}

async function detail() {
	const id = selected;
	const entity = id && await get("entity", { id });
	const values = id ? entity.components ?? [] : await get("resources");
	show($("detail-title"), id ? `Entity ${id}` : "Resources");
	$("deselect").hidden = !id;
	if (id && !entity.alive) return empty("It has been despawned.");
	if (values.length === 0) return empty(id ? "It has no components." : "This world has no resources. Pick an entity, in the list or on the plot.");
	return values.map(({ name, leaves, cut }) => h("div", { class: "value" },
		h("h3", {}, name),
		h("dl", { class: "mono" }, (leaves ?? []).map(leaf => [h("dt", {}, leaf.path), h("dd", {}, leaf.text)])),
		cut && h("p", { class: "note" }, "and more")));
}

function turn(to) {
	starts = to;
	next = null;
	refresh();
}

$("entities").onclick = event => select(event.target.closest("[data-entity]")?.dataset.entity ?? selected);
$("deselect").onclick = () => select(null);
$("next").onclick = () => next != null && turn([...starts, next]);
$("back").onclick = () => starts.length > 1 && turn(starts.slice(0, -1));
$("with").onchange = () => turn([0]);
$("from").onchange = () => $("from").reportValidity() && turn(Number($("from").value) > 0 ? [0, Number($("from").value)] : [0]);
