const exact = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const whole = n => exact.format(n);
export const brief = n => short.format(n);
export const real = (n, digits = 6) => Number.isSafeInteger(n) ? String(n) : String(+n.toPrecision(digits));
export const plural = (n, one, many = one + "s") => `${whole(n)} ${n === 1 ? one : many}`;
export const sum = list => (list ?? []).reduce((total, n) => total + n, 0);
export const largest = list => list.reduce((most, n) => Math.max(most, n), -Infinity);

export function duration(nanoseconds) {
	const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => nanoseconds >= size) ?? [1, "ns"];
	return `${+(nanoseconds / size).toPrecision(3)} ${unit}`;
}

// Rates turns counters into changes a second, over their last few readings.
export class Rates {
	#old = new Map();
	#new = new Map();
	#now = 0;

	// turn starts a round of readings, and forgets the counters that missed the last.
	turn() {
		[this.#old, this.#new, this.#now] = [this.#new, new Map(), performance.now() / 1000];
	}

	of(key, count) {
		const readings = (this.#old.get(key) ?? []).filter(([, before]) => before <= count).slice(-3);
		this.#new.set(key, [...readings, [this.#now, count]]);
		if (readings.length === 0) return null;
		const [then, before] = readings[0];
		return (count - before) / (this.#now - then);
	}
}
