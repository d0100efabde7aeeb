// SPDX-License-Identifier: GPL-2.0-only
// Puts the page together.
/* global page, element, button, note, columnsOf, cellOf, cellElement, labelOf */
/* global drawTable, leftOutNote, drawFlame, drawBytes, drawListings */
/* exported showFunction */
"use strict";

const isTable = section => section.kind === "table";

function drawRecord(section) {
	return [element("dl", "record", ...columnsOf(section).filter(column => column.heading).map(column =>
		Object.assign(element("div", "", element("dt", "", column.heading), cellElement("dd", column, section.rows[0])),
			{ title: column.help || "" })))];
}

function drawList(section) {
	const [column] = columnsOf(section);

	return [element("ul", "", ...section.rows.map(row => cellElement("li", column, row))), leftOutNote(section)];
}

function drawSection(section, level) {
	const header = element("header", "", element(level, "", section.title || labelOf(section.name)));
	const draw = { table: drawTable, record: drawRecord, list: drawList }[section.kind];

	return element("section", "", header, section.shape === "bytes" ? drawBytes(section) : null,
		...draw(section, header, section === page.sections.find(isTable)));
}

// Beside a listing, a plain table only repeats it, and so starts folded. A list explains it.
function drawSections(sections, level, address) {
	const listings = ["source", "code"].flatMap(shape => sections.filter(section => section.shape === shape));
	const others = sections.filter(section => !listings.includes(section));

	if (!listings.length)
		return others.map(section => drawSection(section, level));

	const notes = others.filter(section => section.kind === "list").flatMap(drawList);

	return [...notes, drawListings(listings, address), ...others.filter(section => section.kind !== "list").map(section =>
		element("details", "", element("summary", "", section.title || labelOf(section.name)), drawSection(section, level)))];
}

function showFunction(index, address) {
	const { sections, error } = page.functions[index];
	const source = sections.find(section => section.shape === "source" && section.rows.length);
	const name = source && cellOf(source, source.rows[0], "function") || "The function";
	const dialog = element("dialog", "",
		element("header", "", element("h2", "", `${name} at ${address}`), button("link", "Close", () => dialog.close())),
		...error ? [note(error)] : drawSections(sections, "h3", address));

	dialog.onclose = () => dialog.remove();
	document.body.append(dialog);
	dialog.showModal();
}

function switchTheme() {
	const style = document.documentElement.style;
	const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;

	style.colorScheme = isDark ? "light" : "dark";
}

function focusSearch(event) {
	const boxes = [...document.querySelectorAll("input")];
	const box = boxes.find(candidate => candidate.getBoundingClientRect().top >= 0) || boxes.pop();

	if (event.key === "/" && box && !event.target.matches("input")) {
		event.preventDefault();
		box.focus();
	}
}

document.addEventListener("DOMContentLoaded", () => {
	Object.assign(page, JSON.parse(document.getElementById("data").textContent));

	// Totals are background, so they come last.
	page.sections.sort((a, b) => (a.kind === "record") - (b.kind === "record"));

	const sections = drawSections(page.sections, "h2");
	const flames = page.flames.filter(flame => flame.frames.length).map(drawFlame);

	// The graphs follow the first table, which is the answer.
	sections.splice(page.sections.findIndex(isTable) + 1, 0, ...flames);
	document.title = page.title;
	document.addEventListener("keydown", focusSearch);
	document.body.append(
		element("header", "", element("h1", "", page.title), button("link", "Light / dark", switchTheme)),
		element("main", "", ...sections.length ? sections : [note("There is nothing to show.")]),
		element("footer", "note", "Made by perfline. Tab and the arrows move, Enter opens or zooms, Escape goes back, / searches.",
			page.functions.length ? " Only the functions of the top rows are annotated." : null));
});
