// SPDX-License-Identifier: GPL-2.0-only
// A flame graph, with its root on top. It is one stop for Tab, and the arrows move within it.
/* global element, button, note, searchBox, readable */
/* exported drawFlame */
"use strict";

const THINNEST_FRAME = 0.001;
const THINNEST_LABEL = 0.025;
const FRAME_HEIGHT = 20;

const CHARACTER_WIDTH = 6.6;
const KINDS = { own: "own code", inlined: "inlined", library: "library", kernel: "kernel", object: "waited for, or shared" };
const CHANGES = { lower: "lower", higher: "higher", noise: "within noise" };

function buildFrames(flame) {
	const frames = [];

	for (const [above, index, weight, samples, before, isSignificant] of flame.frames) {
		const [name, kind, ...shorter] = flame.names[index];
		const frame = { name, kind, labels: [name, ...shorter], weight, samples, before, isSignificant, children: [] };

		if (above >= 0)
			frames[above].children.push(frame);
		frames.push(frame);
	}
	return frames[0];
}

// A folded frame's children take its place, and its own weight goes to its caller.
function foldLibraries(frame) {
	const merged = new Map();
	const adopt = child => {
		const twin = merged.get(child.name);

		if (child.kind === "library" || child.kind === "kernel") {
			child.children.forEach(adopt);
		} else if (twin) {
			for (const sum of ["weight", "samples", "before"])
				twin[sum] += child[sum];
			twin.isSignificant = twin.isSignificant || child.isSignificant;
			twin.children.push(...child.children);
		} else {
			merged.set(child.name, child);
		}
	};

	frame.children.forEach(adopt);
	frame.children = [...merged.values()];
	frame.children.forEach(foldLibraries);
}

function linkFrames(frame) {
	frame.children.sort((a, b) => b.weight - a.weight);
	for (const child of frame.children) {
		child.parent = frame;
		linkFrames(child);
	}
}

class Flame {
	constructor(flame, foldsLibraries) {
		this.unit = flame.unit;
		this.root = this.zoomed = buildFrames(flame);
		this.isDifferential = this.root.before !== undefined;
		if (foldsLibraries)
			foldLibraries(this.root);
		linkFrames(this.root);
		this.query = "";
		this.graph = element("div", "frames");
		this.scroller = element("div", "scroll", this.graph);
		this.status = element("p", "status");
		this.status.setAttribute("role", "status");
		this.graph.onmouseleave = () => this.summarize();
	}

	share(weight) {
		return `${readable(this.unit, weight)}, ${readable("percent", 100 * weight / this.root.weight)}`;
	}

	// In a differential graph, a frame's weight is that of both recordings together.
	colourOf(frame) {
		if (!this.isDifferential)
			return frame.kind;
		return !frame.isSignificant ? "noise" : 2 * frame.before > frame.weight ? "lower" : "higher";
	}

	describe(frame) {
		if (this.isDifferential) {
			return `${frame.name}: from ${readable(this.unit, frame.before)} to ` +
				`${readable(this.unit, frame.weight - frame.before)}, ${CHANGES[this.colourOf(frame)]}`;
		}
		return `${frame.name}: ${this.share(frame.weight)}, ${readable("count", frame.samples)} samples`;
	}

	matches(frame) {
		return this.query !== "" && frame.kind !== "thread" && frame.name.toLowerCase().includes(this.query);
	}

	// A stack counts once, however many of its frames match.
	matchedWeight(frame) {
		return this.matches(frame) ? frame.weight :
			frame.children.reduce((sum, child) => sum + this.matchedWeight(child), 0);
	}

	summarize() {
		this.status.textContent = this.query ? `Matched: ${this.share(this.matchedWeight(this.root))}` :
			this.describe(this.zoomed);
	}

	zoom(frame) {
		this.zoomed = frame;
		this.draw();
		this.scroller.scrollTop = this.boxes.get(frame).offsetTop - 2 * FRAME_HEIGHT;
		this.boxes.get(frame).focus({ preventScroll: true });
		this.boxes.get(frame).scrollIntoView({ block: "nearest" });
	}

	onKey(event, frame) {
		const siblings = frame.parent ? frame.parent.children : [], place = siblings.indexOf(frame);
		const moves = {
			ArrowUp: frame.parent,
			ArrowDown: frame.children.find(child => this.boxes.has(child)),
			ArrowLeft: siblings[place - 1],
			ArrowRight: siblings[place + 1],
		};

		if (event.key === "Escape")
			this.zoom(this.root);
		if (event.key in moves)
			event.preventDefault();
		if (this.boxes.has(moves[event.key]))
			this.boxes.get(moves[event.key]).focus();
	}

	drawBox(frame, depth, left, width) {
		const room = width * Math.min(innerWidth, 1600) / CHARACTER_WIDTH;
		const label = frame.labels.find(text => text.length <= room) || frame.labels[frame.labels.length - 1];
		const box = button(`frame ${this.colourOf(frame)}`, label, () => this.zoom(frame));

		Object.assign(box.style, { top: `${depth * FRAME_HEIGHT}px`, left: `${left * 100}%`, width: `${width * 100}%` });
		box.classList.toggle("match", this.matches(frame));
		box.classList.toggle("thin", width < THINNEST_LABEL);
		box.tabIndex = frame === this.zoomed ? 0 : -1;
		box.onfocus = box.onmouseenter = () => this.status.textContent = box.title = this.describe(frame);
		box.onkeydown = event => this.onKey(event, frame);
		this.boxes.set(frame, box);
		this.depth = Math.max(this.depth, depth + 1);
		return box;
	}

	drawTree(frame, depth, left) {
		const width = frame.weight / this.zoomed.weight;

		if (width < THINNEST_FRAME)
			return;
		this.drawBox(frame, depth, left, width);
		for (const child of frame.children) {
			this.drawTree(child, depth + 1, left);
			left += child.weight / this.zoomed.weight;
		}
	}

	draw() {
		const ancestors = [];

		this.boxes = new Map();
		this.depth = 0;
		for (let frame = this.zoomed.parent; frame; frame = frame.parent)
			ancestors.unshift(frame);
		ancestors.forEach((frame, depth) => this.drawBox(frame, depth, 0, 1).classList.add("ancestor"));
		this.drawTree(this.zoomed, ancestors.length, 0);
		this.graph.replaceChildren(...this.boxes.values());
		this.graph.style.height = `${this.depth * FRAME_HEIGHT}px`;
		this.graph.classList.toggle("searched", this.query !== "");
		this.summarize();
	}
}

function drawLegend(flame, data) {
	const entries = flame.isDifferential ? Object.entries(CHANGES) :
		Object.entries(KINDS).filter(([kind]) => data.names.some(name => name[1] === kind));

	return element("p", "legend", ...entries.map(([colour, text]) => element("span", colour, text)),
		flame.isDifferential ? "A frame is as wide as its cost in both recordings together." : null);
}

function drawFlame(data, foldsLibraries) {
	const flame = new Flame(data, foldsLibraries);
	const search = searchBox("Search frames", query => {
		flame.query = query;
		flame.draw();
	});

	flame.draw();
	return element("section", "flame",
		element("header", "", element("h2", "", `Flame graph: ${data.name}`),
			button("link", "Reset zoom", () => flame.zoom(flame.root)), search),
		drawLegend(flame, data), flame.scroller, flame.status,
		data.leftOut ? note(`Left out to keep the page small: the ${readable("count", data.leftOut)} ` +
			"lightest frames. Their weight stays in their callers.") : null);
}
