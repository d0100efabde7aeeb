// SPDX-License-Identifier: GPL-2.0-only
// The data, and the one way from it into the document: as text.
/* exported page, element, button, readable, columnsOf, cellOf, labelOf, cellElement, note, searchBox, shortName */
"use strict";

const page = {};
const LONG_TEXT = 26;

function element(tag, className, ...children) {
	const made = document.createElement(tag);

	if (className)
		made.className = className;
	made.append(...children.filter(child => child !== null));
	return made;
}

function button(className, text, onclick) {
	return Object.assign(element("button", className, text), { type: "button", onclick });
}

function note(text) {
	return element("p", "note", text);
}

function searchBox(label, search) {
	const box = Object.assign(element("input"), { type: "search", placeholder: label });

	box.setAttribute("aria-label", label);
	box.oninput = () => search(box.value.trim().toLowerCase());
	return box;
}

const TIME_UNITS = [[3600e9, "h"], [60e9, "min"], [1e9, "s"], [1e6, "ms"], [1e3, "µs"]];

const CHANGED_TYPES = { countChange: "count", timeChange: "nanoseconds" };

function readable(type, value) {
	const sign = value < 0 ? "−" : value > 0 ? "+" : "";

	if (value === null)
		return "–";
	if (type === "percentChange")
		return `${sign}${Math.abs(value).toFixed(0)}%`;
	if (type in CHANGED_TYPES)
		return sign + readable(CHANGED_TYPES[type], Math.abs(value));
	if (type === "percent")
		return `${value.toFixed(2)}%`;
	if (type === "count")
		return value.toLocaleString("en-US");
	if (type !== "nanoseconds")
		return String(value);

	const unit = TIME_UNITS.find(([size]) => value >= size);

	return unit ? `${(value / unit[0]).toFixed(2)} ${unit[1]}` : `${value} ns`;
}

// A column with series stands here once for each.
function columnsOf(section) {
	return page.layouts[section.layout].map((column, index) => ({ ...column, index }));
}

function cellOf(section, row, name) {
	const index = page.layouts[section.layout].findIndex(column => column.name === name);

	return index < 0 ? null : row.cells[index];
}

function labelOf(name) {
	return name.charAt(0).toUpperCase() + name.slice(1).replace(/_ns$/, "").replace(/_/g, " ");
}

function shortName(name) {
	return Object.hasOwn(page.shortNames, name) ? page.shortNames[name] : name;
}

function cellElement(tag, column, row) {
	const value = row.cells[column.index];
	// A number that names something, such as a thread or a line, has no separators.
	const type = column.type === "count" && !column.measure ? "text" : column.type;
	const text = readable(type, value), shown = tag === "td" ? shortName(text) : text;
	const cell = element(tag, column.type, shown);

	cell.classList.toggle("long", column.type === "text" && shown.length > LONG_TEXT);
	if (shown !== text)
		cell.title = text;
	cell.classList.toggle("nil", !value);
	if (column.type === "percent" && value)
		cell.style.setProperty("--share", `${Math.min(value, 100)}%`);
	return cell;
}

