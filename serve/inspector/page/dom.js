// Text reaches the page through text nodes and attributes alone, never as markup.

export const $ = id => document.getElementById(id);

function fill(element, { style, ...attributes }, children) {
	for (const [name, value] of Object.entries(attributes)) {
		if (value != null && value !== false) element.setAttribute(name, value);
	}
	// The content security policy allows styles to be set this way only.
	if (style) element.style.cssText = style;
	element.append(...present(children));
	return element;
}

const present = children => children.flat(Infinity).filter(child => child != null && child !== false && child !== "");

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// show changes only what differs, so focus, selections and open details outlive an update.
export function show(parent, ...children) {
	const fresh = present(children).map(child => child instanceof Node ? child : new Text(child));
	const old = [...parent.childNodes];
	fresh.forEach((node, i) => i < old.length ? patch(old[i], node) : parent.append(node));
	for (const node of old.slice(fresh.length)) node.remove();
}

function patch(old, fresh) {
	if (old.isEqualNode(fresh)) return;
	if (old.nodeName !== fresh.nodeName || old instanceof Text) return old.replaceWith(fresh);
	for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
		const value = fresh.getAttribute(name);
		if (name === "open" || value === old.getAttribute(name)) continue;
		if (name === "style") old.style.cssText = fresh.style.cssText;
		else if (value === null) old.removeAttribute(name);
		else old.setAttribute(name, value);
	}
	show(old, [...fresh.childNodes]);
}

// offer sets a select's [value, label] options, and keeps the choice if it is still there.
export function offer(select, options) {
	const chosen = select.value;
	show(select, options.map(([value, label]) => h("option", { value }, label)));
	if (select.value !== chosen) select.value = options.some(([value]) => value === chosen) ? chosen : options[0]?.[0];
}

export const empty = text => h("p", { class: "empty" }, text);

export function inView(element) {
	const box = element.getBoundingClientRect();
	return box.height > 0 && box.bottom > -200 && box.top < innerHeight + 200;
}
