import { $, h, show } from "./dom.js";
import { brief, plural, whole } from "./figures.js";

export function showActors({ count, shown }, rates) {
	show($("actors-note"), shown.length < count ? `the ${shown.length} busiest of ${whole(count)}` : plural(count, "actor"));
	show($("actors"), h("table", {},
		h("tr", {}, h("th", {}, "Actor"), h("th", {}, "Link"), h("th", {}, "Depth"),
			h("th", { class: "number" }, "A second"), h("th", { class: "number optional" }, "Handled")),
		shown.map(actor => queuesOf(actor).map((queue, i) => row(actor, queue, i, rates)))));
}

// The control queue is shown as one more link, once it has been used.
function queuesOf(actor) {
	const links = actor.Links ?? [];
	const control = { ID: "control", Name: "control queue", Depth: actor.Queued, Handled: actor.Handled, Rejected: actor.Refused };
	return links.length === 0 || actor.Queued + actor.Handled > 0 ? [...links, control] : links;
}

function row(actor, queue, i, rates) {
	const fill = queue.Capacity ? queue.Depth / queue.Capacity : 0;
	const rate = rates.of(`link ${actor.ID} ${queue.ID}`, queue.Handled);
	const refused = (queue.Dropped ?? 0) + queue.Rejected;
	const hidden = actor.LinkCount - (actor.Links?.length ?? 0);
	const tag = (tone, text) => [" ", h("span", { class: `pill ${tone}` }, text)];
	return h("tr", {},
		h("td", { class: i > 0 && "joined", title: actor.Name }, i === 0 && [
			actor.Name,
			actor.State !== "running" && tag("info", actor.State),
			actor.Restarts > 0 && tag("warn", plural(actor.Restarts, "restart")),
			hidden > 0 && tag("", `${whole(hidden)} more links`)]),
		h("td", { class: "note" }, queue.Name || `link ${queue.ID}`, queue.Closed && tag("", "closed")),
		h("td", { class: fill >= 0.9 && "warn", title: queue.Waits > 0 && `blocked its sender ${plural(queue.Waits, "time")}` },
			h("span", { class: "meter" }, h("i", { style: `width: ${Math.ceil(100 * fill)}%` })),
			whole(queue.Depth), queue.Capacity && h("span", { class: "note" }, ` / ${whole(queue.Capacity)}`),
			refused > 0 && tag("error", `${brief(refused)} refused`)),
		h("td", { class: "number" }, rate == null ? "–" : brief(rate)),
		h("td", { class: "number optional" }, brief(queue.Handled)));
}
