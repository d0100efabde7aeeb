// SPDX-License-Identifier: GPL-2.0-only
// A flame graph, with its root on top. It is one stop for Tab, and the arrows move within it.
/* global element, button, note, searchBox, readable, hueOf */
/* exported drawFlame */
"use strict";

const THINNEST_FRAME = 0.001;
const THINNEST_LABEL = 0.025;
const FRAME_HEIGHT = 20;

function buildFrames(flame) {
	const frames = [];

	for (const [above, name, weight, samples] of flame.frames) {
		const frame = { parent: frames[above], name: flame.names[name], weight, samples, children: [] };

		if (frame.parent)
			frame.parent.children.push(frame);
		frames.push(frame);
	}
	for (const frame of frames)
		frame.children.sort((a, b) => b.weight - a.weight);
	return frames[0];
}

class Flame {
	constructor(flame) {
		this.unit = flame.unit;
		this.root = this.zoomed = buildFrames(flame);
		this.query = "";
		this.graph = element("div", "frames");
		this.status = element("p", "status");
		this.status.setAttribute("role", "status");
		this.graph.onmouseleave = () => this.summarize();
	}

	share(weight) {
		return `${readable(this.unit, weight)}, ${readable("percent", 100 * weight / this.root.weight)}`;
	}

	describe(frame) {
		return `${frame.name}: ${this.share(frame.weight)}, ${readable("count", frame.samples)} samples`;
	}

	matches(frame) {
		return this.query !== "" && frame !== this.root && frame.name.toLowerCase().includes(this.query);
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
		this.boxes.get(frame).focus({ preventScroll: true });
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
		const box = button("frame", frame.name, () => this.zoom(frame));

		Object.assign(box.style, { top: `${depth * FRAME_HEIGHT}px`, left: `${left * 100}%`, width: `${width * 100}%` });
		box.style.setProperty("--hue", 12 + 36 * hueOf(frame.name));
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

function drawFlame(data) {
	const flame = new Flame(data);
	const search = searchBox("Search frames", query => {
		flame.query = query;
		flame.draw();
	});

	flame.draw();
	return element("section", "flame",
		element("header", "", element("h2", "", `Flame graph: ${data.name}`),
			button("link", "Reset zoom", () => flame.zoom(flame.root)), search),
		element("div", "scroll", flame.graph), flame.status,
		data.leftOut ? note(`Left out to keep the page small: the ${readable("count", data.leftOut)} ` +
			"lightest frames. Their weight stays in their callers.") : null);
}
