// SPDX-License-Identifier: GPL-2.0-only
// The tables that depict something: a cache line's bytes, a forecast, and source beside its instructions.
/* global element, button, note, columnsOf, cellOf, cellElement, headingElement, leftOutNote */
/* exported drawBytes, drawCurve, drawListings */
"use strict";

const SHORTEST_LINE = 64;
const LONGEST_LINE = 256;
const MOST_THREADS = 16;
const BYTES_FOR_A_WORD = 8;
const CURVE = { width: 560, height: 220, margin: 28 };

function groupBy(items, keyOf) {
	const groups = new Map();

	for (const item of items)
		groups.set(keyOf(item), [...groups.get(keyOf(item)) || [], item]);
	return groups;
}

function drawBytes(section) {
	const uses = section.rows.map(row => {
		const [offset, size, member, tid, comm, access] =
			["offset", "size", "member", "tid", "comm", "access"].map(name => cellOf(section, row, name));

		return { offset: offset === null ? NaN : Number(offset), size: size || 1, member, tid, comm, access };
	}).filter(use => use.offset < LONGEST_LINE).sort((a, b) => a.offset - b.offset);

	if (!uses.length)
		return null;

	const length = SHORTEST_LINE * (1 + Math.floor(uses[uses.length - 1].offset / SHORTEST_LINE));
	const members = [...groupBy(uses, use => `${use.offset} ${use.member}`).values()];
	const threads = [...groupBy(uses, use => use.tid).values()];
	const span = (use, className, text) => {
		const box = element("span", className, text), end = Math.min(use.offset + use.size, length);

		box.style.gridColumn = `${use.offset + 1} / ${end + 1}`;
		box.style.setProperty("--hue", 210 + 137 * members.findIndex(group => group.includes(use)));
		box.title = `${use.member || "?"}: bytes ${use.offset} to ${end - 1}, ${use.access}`;
		return box;
	};
	const lane = (label, className, boxes) => [element("span", "label", label), element("div", `lane ${className}`, ...boxes)];
	const ticks = Array.from({ length: length / 8 }, (_, i) => element("span", "", String(i * 8)));
	const isWrite = use => /write|store|atomic/.test(use.access);
	const accessOf = use => use.size >= BYTES_FOR_A_WORD ? use.access || "" : isWrite(use) ? "W" : "R";
	const figure = element("div", "bytes", ...lane("byte", "ruler", ticks),
		...lane("member", "members", members.map(([use]) => span(use, "use", use.member || `+${use.offset}`))),
		...threads.slice(0, MOST_THREADS).flatMap(own => lane([own[0].comm, own[0].tid].join(" ").trim() || "any thread", "thread",
			own.sort((a, b) => isWrite(a) - isWrite(b))
				.map(use => span(use, isWrite(use) ? "use write" : "use", accessOf(use))))),
		threads.length > MOST_THREADS ? element("span", "label", `and ${threads.length - MOST_THREADS} more`) : null);

	figure.style.setProperty("--bytes", length);
	return element("div", "scroll", figure);
}

function svgElement(tag, attributes, ...children) {
	const made = document.createElementNS("http://www.w3.org/2000/svg", tag);

	for (const [name, value] of Object.entries(attributes))
		made.setAttribute(name, value);
	made.append(...children);
	return made;
}

// Both axes are logarithmic, so that a program that scales perfectly follows the dashed diagonal.
function drawCurve(section) {
	const { width, height, margin } = CURVE;
	const points = section.rows.map(row => ["cpus", "speedup"].map(name => Number(cellOf(section, row, name))));
	const most = Math.max(2, ...points.flat()), along = value => Math.log(Math.max(value, 1)) / Math.log(most);
	const xOf = cpus => margin + along(cpus) * (width - 2 * margin), yOf = speedup => height - margin - along(speedup) * (height - 2 * margin);
	const line = (pairs, className) => svgElement("polyline", { class: className, points: pairs.map(([cpus, speedup]) => [xOf(cpus), yOf(speedup)]) });
	const label = (x, y, text) => svgElement("text", { x, y, "text-anchor": "middle" }, text);

	return svgElement("svg", { class: "curve", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The speedup over the number of CPUs" },
		line([[1, 1], [most, most]], "ideal"), line(points, ""), ...points.flatMap(([cpus, speedup]) => [
			svgElement("circle", { cx: xOf(cpus), cy: yOf(speedup), r: 3 }),
			label(xOf(cpus), yOf(speedup) - 8, `${speedup.toFixed(1)}×`), label(xOf(cpus), height - 8, cpus === 1 ? "1 CPU" : String(cpus)),
		]));
}

// One pane. The rows of a source's inlined functions stand under the line that calls them.
class Listing {
	constructor(section, onChoice) {
		const columns = columnsOf(section), isCode = section.shape === "code";
		const isUsed = column => section.rows.some(row => row.cells[column.index]);

		this.heats = columns.filter(column => column.type === "percent" && column.heading &&
			(column.name === "percent" || isUsed(column)));
		this.columns = [isCode ? "address" : "line", "text"].map(name => columns.find(column => column.name === name));
		this.positions = new Map(section.rows.map((row, index) => [cellOf(section, row, "address"), index]));
		this.onChoice = onChoice;
		this.entries = [];
		this.body = element("tbody");
		this.addRows(section, []);
		this.scroller = element("div", "scroll", element("table", "", element("thead", "", element("tr", "",
			...[...this.heats, ...this.columns].map(column => headingElement(column, this.heats, column.heading)))), this.body));
		this.pane = element("div", `pane ${section.shape}`, this.scroller, leftOutNote(section),
			isCode || section.rows.some(row => cellOf(section, row, "file")) ? null :
				note("This code has no line information. Build it with -g, or install its debug package."));
		if (this.entries.length)
			this.entries[0].line.tabIndex = 0;
	}

	// Says whose lines follow, wherever the function or the file changes.
	addOrigin(name, file, depth) {
		const cell = element("td", "text", `${depth ? "inlined: " : ""}${name || "?"} in ${file.split("/").pop()}`);

		Object.assign(cell, { colSpan: this.heats.length + this.columns.length, title: file });
		cell.style.paddingLeft = `${0.6 + 2 * depth}em`;
		this.body.append(element("tr", "origin", cell));
	}

	addRows(section, callers) {
		let lastOrigin = null;

		for (const row of section.rows) {
			const [file, number, address, target] = ["file", "line", "address", "target"].map(name => cellOf(section, row, name));
			const entry = { address, callers, place: number === null ? null : `${file}:${number}` };

			const name = cellOf(section, row, "function"), origin = `${callers.length} ${name} ${file}`;

			// Of an inlined function, only the lines with a cost are worth the room.
			if (callers.length && !this.heats.some(column => row.cells[column.index]))
				continue;
			if (section.shape === "source" && file && origin !== lastOrigin)
				this.addOrigin(name, file, callers.length);
			lastOrigin = origin;
			entry.heat = Math.max(0, ...this.heats.map(column => row.cells[column.index]));
			entry.line = this.drawRow(row, entry, target);
			this.entries.push(entry);
			this.body.append(entry.line);
			for (const inlined of (row.detail || []).filter(below => below.layout === section.layout))
				this.addRows(inlined, [...callers, entry]);
		}
	}

	drawRow(row, entry, target) {
		const heats = this.heats.map(column => {
			const heat = row.cells[column.index], cell = element("td", "percent heat", heat ? heat.toFixed(2) : "");

			cell.style.setProperty("--heat", Math.sqrt(Math.min(heat, 100) / 100));
			return cell;
		});
		const [place, text] = this.columns.map(column => cellElement("td", column, row));
		const line = element("tr", row.afterGap ? "gap" : "", ...heats, place, text);
		const jump = () => this.choose(this.entries.find(other => other.address === target));

		place.classList.add("place");
		place.title = entry.place || "";
		if (row.cells[this.columns[1].index] === "")
			text.textContent = " ";
		text.style.paddingLeft = `${0.6 + 2 * entry.callers.length}em`;
		line.classList.toggle("inlined", entry.callers.length > 0);
		if (target) {
			text.append(Object.assign(button("link", this.positions.get(target) < this.positions.get(entry.address) ? "↑" : "↓", jump),
				{ title: `Go to ${target}`, tabIndex: -1 }));
		}
		line.tabIndex = -1;
		line.onclick = event => event.target.matches("button") || this.choose(entry);
		line.onkeydown = event => {
			const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];

			if (step) {
				event.preventDefault();
				this.choose(this.entries[this.entries.indexOf(entry) + step]);
			} else if (event.key === "Enter" && target) {
				jump();
			}
		};
		return line;
	}

	choose(entry) {
		if (!entry)
			return;
		this.onChoice(this, entry);
		entry.line.focus();
	}

	// Marks @entries, and brings the hottest of them into sight without moving the page.
	mark(entries) {
		const chosen = new Set(entries), hottest = hottestOf(entries);

		for (const entry of this.entries) {
			entry.line.classList.toggle("chosen", chosen.has(entry));
			if (hottest)
				entry.line.tabIndex = entry === hottest ? 0 : -1;
		}
		if (!hottest)
			return;

		const { scrollTop, clientHeight } = this.scroller, top = hottest.line.offsetTop;

		if (top < scrollTop + 48 || top > scrollTop + clientHeight - 24)
			this.scroller.scrollTop = top - clientHeight / 2;
	}
}

function hottestOf(entries) {
	return entries.reduce((best, entry) => entry.heat > best.heat ? entry : best, entries[0]);
}

// Starts at @address, or else at the hottest instruction.
function drawListings(sections, address) {
	const listings = sections.map(section => new Listing(section, link));

	function link(from, entry) {
		const below = from.entries.filter(other => other === entry || other.callers.includes(entry));
		const places = new Set(below.map(other => other.place).filter(Boolean));

		for (const listing of listings)
			listing.mark(listing === from ? [entry] : listing.entries.filter(other => places.has(other.place)));
	}

	const last = listings[listings.length - 1];
	const isUpTo = entry => entry.address.length < address.length || (entry.address.length === address.length && entry.address <= address);
	const start = address && last.entries.findLast(entry => entry.address && isUpTo(entry)) || hottestOf(last.entries);

	// Nothing scrolls before it is in the document.
	if (start)
		queueMicrotask(() => link(last, start));
	return element("div", "listings", ...listings.map(listing => listing.pane));
}
