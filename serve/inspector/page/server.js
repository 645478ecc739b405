export async function ask(path, query = {}, method = "GET") {
	const response = await fetch(`${path}?${new URLSearchParams(query)}`, { method });
	if (!response.ok) throw new Error((await response.text()).trim());
	return response;
}

export const get = async (path, query) => (await ask(path, query)).json();

// poll runs work over and over while the page is visible, never twice at once,
// and less often if it is slow. The result cuts the current rest short.
export function poll(milliseconds, work) {
	let hurried = false;
	let wake = () => {};
	(async () => {
		for (;;) {
			const start = performance.now();
			hurried = false;
			if (!document.hidden) await work().catch(reportError);
			if (hurried) continue;
			await new Promise(resolve => {
				wake = resolve;
				setTimeout(resolve, Math.max(milliseconds, Math.min(performance.now() - start, 1000)));
			});
		}
	})();
	return () => {
		hurried = true;
		wake();
	};
}

export async function download(path, name) {
	const link = document.createElement("a");
	link.href = URL.createObjectURL(await (await ask(path)).blob());
	link.download = name;
	link.click();
	setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
