import { showActors } from "./actors.js";
import { showCauses } from "./causes.js";
import { $, h, offer, show } from "./dom.js";
import { showEntities } from "./entities.js";
import { Rates, real, whole } from "./figures.js";
import { showPipelines } from "./pipelines.js";
import { showPlot } from "./plot.js";
import { showSchedule } from "./schedule.js";
import { ask, download, get, poll } from "./server.js";
import { showTiles } from "./tiles.js";

const rates = new Rates();
let state;
let complaint; // the server's answer to the last button, if it refused
let waits = 0; // polls in a row that one tick held up

const refresh = poll(500, async () => {
	const tick = state?.world?.tick;
	try {
		state = await get("state");
	} catch (error) {
		showStatus("offline", "", [["warn", `No answer, so this is what was last seen. ${error.message}`]]);
		$("controls").hidden = true;
		showPlot(null);
		showEntities(null);
		return;
	}
	waits = state.world?.waiting && state.world.tick === tick ? waits + 1 : 0;
	rates.turn();
	showHeader();
	showTiles(state, rates);
	showPlot(state);
	showSchedule(state);
	showPipelines(state.pipelines ?? [], rates);
	showActors(state.actors, rates);
	showEntities(state);
	showCauses(state.records);
});

function showHeader() {
	const { title, world, clock, control, running } = state;
	document.title = `${title} · inspector`;
	show($("title"), title);
	const held = clock?.Paused || clock?.Mode === "manual";
	const notices = [];
	if (complaint) notices.push(["warn", complaint]);
	if (world?.failure) notices.push(["error", world.failure]);
	if (waits >= 3) {
		notices.push(["warn", `Waiting for the world, last seen at tick ${whole(world.tick)}. Running: ${running?.join(", ") ?? "no system"}.`]);
	}
	if (world?.halted) showStatus("halted", "error", notices);
	else if (world?.failure) showStatus("stopped", "error", notices);
	else if (waits >= 3) showStatus("busy", "warn", notices);
	else if (clock?.Running && held) showStatus(clock.Paused ? "paused" : "manual", "info", notices);
	else showStatus(clock?.Running ? "running" : "live", "ok", notices);

	$("trace").hidden = !world;
	$("controls").hidden = !control || !clock.Running || world?.halted;
	if (!control) return;
	show($("pause"), clock.Paused ? "Resume" : "Pause");
	$("pause").hidden = $("pace").hidden = clock.Mode === "manual";
	$("step").disabled = !held;
	const scales = [...new Set([0.001, 0.01, 0.1, 0.5, 1, 2, 10, clock.Scale])].sort((a, b) => a - b);
	offer($("pace"), [...scales.map(s => [String(s), s === 1 ? "Real time" : `${real(s)}× real time`]), ["max", "Flat out"]]);
	const pace = clock.Mode === "fast" ? "max" : String(clock.Scale);
	if ($("pace").value !== pace) $("pace").value = pace;
}

function showStatus(word, tone, notices) {
	show($("status"), word);
	$("status").className = `pill ${tone}`;
	show($("notices"), notices.map(([tone, text]) => h("p", { class: tone }, text)));
}

async function attempt(work) {
	complaint = await work.then(() => null, error => error.message);
	refresh();
}

const order = (name, query) => attempt(ask(name, query, "POST"));

$("pause").onclick = () => order(state.clock.Paused ? "resume" : "pause");
$("step").onclick = () => order("step");
$("pace").onchange = () => order("pace", { scale: $("pace").value });

for (const [id, file] of [["trace", "atoll-trace.json"], ["profile", "atoll-cpu.pprof"]]) {
	$(id).onclick = async () => {
		$(id).disabled = true;
		await attempt(download(id, file));
		$(id).disabled = false;
	};
}

addEventListener("keydown", event => {
	const button = { " ": $("pause"), ".": $("step") }[event.key];
	if (!button?.checkVisibility() || event.target.matches(event.key === " " ? "button, input, select, summary" : "input, select")) return;
	event.preventDefault();
	button.click();
});
