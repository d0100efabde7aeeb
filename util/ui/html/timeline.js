// SPDX-License-Identifier: GPL-2.0-only
// A lane for each thread, coloured by its state. Only the lanes in sight are drawn, on one canvas.
/* global element, button, note, readable */
/* exported drawTimeline */
"use strict";

const LANE_HEIGHT = 16;
const MOST_LANES_IN_SIGHT = 24;
const RULER_HEIGHT = 20;
const LABEL_WIDTH = 170;
const SPAN_FIELDS = 5;
const SHORTEST_RANGE_NS = 1000;
const SHORTEST_DRAG = 4;
const LOCK_STATE = 2;
const PATH_HEIGHT = 3;
const STATE_COLOURS = ["#3fa45b", "#e8b931", "#dd4b3e", "#9467d6", "#3b8be0", "#a3abb566", "#c99a8a"];

// The position of the first span that ends after @time.
function firstSpanAfter(spans, time) {
	let low = 0, high = spans.length / SPAN_FIELDS;

	while (low < high) {
		const middle = (low + high) >> 1;

		if (spans[middle * SPAN_FIELDS + 1] > time)
			high = middle;
		else
			low = middle + 1;
	}
	return low * SPAN_FIELDS;
}

class Timeline {
	constructor(data) {
		const inSight = Math.min(data.lanes.length, MOST_LANES_IN_SIGHT);

		this.data = data;
		this.length = data.lanes.reduce((last, { spans }) => Math.max(last, spans[spans.length - SPAN_FIELDS + 1]), 1);
		this.from = 0;
		this.until = this.length;
		this.height = RULER_HEIGHT + inSight * LANE_HEIGHT;
		this.canvas = Object.assign(element("canvas"), { tabIndex: 0 });
		this.canvas.setAttribute("aria-label", "The states of the threads over time");
		this.status = element("p", "status");
		this.status.setAttribute("role", "status");

		const track = element("div", "", this.canvas);

		this.scroller = element("div", "scroll", track);
		track.style.height = `${RULER_HEIGHT + data.lanes.length * LANE_HEIGHT}px`;
		this.canvas.style.height = this.scroller.style.height = `${this.height}px`;
		this.listen();
	}

	listen() {
		const { canvas } = this;

		new ResizeObserver(() => this.draw()).observe(this.scroller);
		this.scroller.onscroll = () => this.draw();
		canvas.onmousemove = event => this.hover(event);
		canvas.onmousedown = event => this.dragStart = event.offsetX;
		canvas.onmouseup = event => {
			const [left, right] = [this.dragStart, event.offsetX].sort((a, b) => a - b);

			this.dragStart = undefined;
			if (right - left >= SHORTEST_DRAG)
				this.show(this.timeAt(left), this.timeAt(right));
		};
		canvas.onwheel = event => {
			if (!event.ctrlKey)
				return;
			event.preventDefault();
			this.zoom(event.deltaY > 0 ? 1.25 : 0.8, this.timeAt(event.offsetX));
		};
		canvas.onkeydown = event => {
			const step = (this.until - this.from) / 4;
			const action = {
				"+": () => this.zoom(0.5),
				"-": () => this.zoom(2),
				ArrowLeft: () => this.show(this.from - step, this.until - step),
				ArrowRight: () => this.show(this.from + step, this.until + step),
				Escape: () => this.show(0, this.length),
			}[event.key];

			if (action) {
				event.preventDefault();
				action();
			}
		};
	}

	timeAt(x) {
		return this.from + (x - LABEL_WIDTH) / (this.canvas.clientWidth - LABEL_WIDTH) * (this.until - this.from);
	}

	show(from, until) {
		const range = Math.min(Math.max(until - from, SHORTEST_RANGE_NS), this.length);

		this.from = Math.min(Math.max(from, 0), this.length - range);
		this.until = this.from + range;
		this.draw();
	}

	zoom(factor, centre = (this.from + this.until) / 2) {
		this.show(centre - (centre - this.from) * factor, centre + (this.until - centre) * factor);
	}

	hover(event) {
		const lane = this.data.lanes[Math.floor((event.offsetY - RULER_HEIGHT + this.scroller.scrollTop) / LANE_HEIGHT)];
		const time = this.timeAt(event.offsetX), at = lane ? firstSpanAfter(lane.spans, time) : 0;

		if (!lane || event.offsetY < RULER_HEIGHT || event.offsetX < LABEL_WIDTH || !(lane.spans[at] <= time))
			return;

		const [start, end, state, subject, holder] = lane.spans.slice(at, at + SPAN_FIELDS);
		const { states, texts } = this.data;

		this.status.textContent = this.canvas.title = [
			`${lane.name} ${lane.tid}: ${states[state]} for ${readable("nanoseconds", end - start)}`, texts[subject],
			texts[holder] && `${state === LOCK_STATE ? "held" : "woken"} by ${texts[holder]}`,
			lane.critical.some(([from, until]) => from <= time && time < until) && "on the critical path",
		].filter(Boolean).join(", ");
	}

	// Each column of pixels shows its states as a stack, so that short spans add up and none hides another.
	drawLane(pen, { spans }, top, width) {
		const scale = width / (this.until - this.from), kinds = STATE_COLOURS.length;
		const shares = new Float32Array(width * kinds);

		for (let at = firstSpanAfter(spans, this.from); at < spans.length && spans[at] < this.until; at += SPAN_FIELDS) {
			const left = Math.max((spans[at] - this.from) * scale, 0), right = Math.min((spans[at + 1] - this.from) * scale, width);

			for (let x = Math.floor(left); x < right; x++)
				shares[x * kinds + spans[at + 2]] += Math.min(x + 1, right) - Math.max(x, left);
		}
		for (let x = 0, end; x < width; x = end) {
			const column = shares.subarray(x * kinds, (x + 1) * kinds);
			let y = top;

			for (end = x + 1; end < width && column.every((share, state) => share === shares[end * kinds + state]);)
				end++;
			column.forEach((share, state) => {
				pen.fillStyle = STATE_COLOURS[state];
				if (share)
					pen.fillRect(LABEL_WIDTH + x, y, end - x, share * (LANE_HEIGHT - 2));
				y += share * (LANE_HEIGHT - 2);
			});
		}
	}

	drawPath(pen, { critical }, top, width) {
		const xOf = time => LABEL_WIDTH + Math.max((time - this.from) / (this.until - this.from) * width, 0);

		pen.fillStyle = getComputedStyle(this.canvas).color;
		for (const [start, end] of critical)
			pen.fillRect(xOf(start), top + LANE_HEIGHT - 2 - PATH_HEIGHT, xOf(end) - xOf(start), PATH_HEIGHT);
	}

	drawRuler(pen, width) {
		const range = this.until - this.from, rough = range / width * 110, power = 10 ** Math.floor(Math.log10(rough));
		const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
		const digits = Math.max(0, 6 - Math.floor(Math.log10(step)));

		pen.clearRect(0, 0, LABEL_WIDTH + width, RULER_HEIGHT);
		for (let time = Math.ceil(this.from / step) * step; time < this.until; time += step) {
			const x = LABEL_WIDTH + (time - this.from) / range * width;

			pen.fillRect(x, 4, 1, RULER_HEIGHT - 6);
			pen.fillText(`${(time / 1e6).toFixed(digits)} ms`, x + 4, RULER_HEIGHT - 7);
		}
	}

	draw() {
		const { canvas, scroller } = this, width = canvas.clientWidth - LABEL_WIDTH;
		const first = Math.floor(scroller.scrollTop / LANE_HEIGHT), ink = "#808a96";

		if (width <= 0)
			return;
		canvas.width = canvas.clientWidth * devicePixelRatio;
		canvas.height = this.height * devicePixelRatio;

		const pen = canvas.getContext("2d");

		pen.scale(devicePixelRatio, devicePixelRatio);
		pen.font = "11px ui-monospace, monospace";
		this.data.lanes.slice(first, first + MOST_LANES_IN_SIGHT + 1).forEach((lane, i) => {
			const top = RULER_HEIGHT + (first + i) * LANE_HEIGHT - scroller.scrollTop;

			this.drawLane(pen, lane, top, width);
			this.drawPath(pen, lane, top, width);
			pen.fillStyle = ink;
			pen.fillText(`${lane.name} ${lane.tid}`, 0, top + 11, LABEL_WIDTH - 8);
		});
		this.drawRuler(pen, width);
		this.status.textContent = `${readable("nanoseconds", Math.round(this.until - this.from))} of ` +
			`${readable("nanoseconds", this.length)}. Drag or press + and − to zoom, and the arrows to move.`;
	}
}

function drawTimeline(data) {
	const timeline = new Timeline(data);
	const keys = data.states.map((state, i) => {
		const key = element("span", "", state);

		key.style.setProperty("--colour", STATE_COLOURS[i]);
		return key;
	});

	return element("section", "timeline",
		element("header", "", element("h2", "", "Timeline"), button("link", "Zoom in", () => timeline.zoom(0.5)),
			button("link", "Zoom out", () => timeline.zoom(2)), button("link", "Show all", () => timeline.show(0, timeline.length))),
		element("p", "legend", ...keys, element("span", "path", "critical path")), timeline.scroller, timeline.status,
		data.isCoarse ? note("To keep the page small, each short stretch of a busy lane shows only its chief state. " +
			"--trace writes every change.") : null);
}
