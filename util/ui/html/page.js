// SPDX-License-Identifier: GPL-2.0-only
// Puts the page together.
/* global page, element, button, note, columnsOf, cellOf, cellElement, labelOf */
/* global drawTable, leftOutNote, drawFlame, drawBytes, drawCurve, drawListings, drawTimeline */
/* exported showFunction */
"use strict";

const THEMES = ["#light", "#dark"];
const CONCLUSIONS = ["comparison", "conclusion"];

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

function drawSection(section, level, isOutermost) {
	const header = element("header", "", element(level, "", section.title || labelOf(section.name)));
	const draw = { table: drawTable, record: drawRecord, list: drawList }[section.kind];
	const drawShape = { bytes: drawBytes, curve: drawCurve }[section.shape];

	return element("section", "", header, drawShape ? drawShape(section) : null,
		...draw(section, header, isOutermost));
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

// The address of a function's start stands for the whole function, which opens at its hottest.
function showFunction(index, address) {
	const { sections, start } = page.functions[index];
	const source = sections.find(section => section.shape === "source" && section.rows.length);
	const name = source && cellOf(source, source.rows[0], "function") || "The function";
	const dialog = element("dialog", "",
		element("header", "", element("h2", "", `${name} at ${address}`), button("link", "Close", () => dialog.close())),
		...drawSections(sections, "h3", address === start ? null : address));

	dialog.onclose = () => dialog.remove();
	document.body.append(dialog);
	dialog.showModal();
}

// The theme is kept in the address, since a page that is a file may have no storage.
function applyTheme() {
	if (THEMES.includes(location.hash))
		document.documentElement.style.colorScheme = location.hash.slice(1);
}

function switchTheme() {
	const style = document.documentElement.style;
	const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;

	location.replace(THEMES[Number(!isDark)]);
	applyTheme();
}

function focusSearch(event) {
	const boxes = [...document.querySelectorAll("input")];
	const box = boxes.find(candidate => candidate.getBoundingClientRect().top >= 0) || boxes.pop();

	if (event.key === "/" && box && !event.target.matches("input")) {
		event.preventDefault();
		box.focus();
	}
}

function drawRecordingFacts() {
	const names = page.facts.filter((_, i) => i % 2 === 0);

	return element("dl", "recording", ...names.map((name, i) => Object.assign(
		element("div", "", element("dt", "", name), element("dd", "", page.facts[2 * i + 1])),
		{ title: page.facts[2 * i + 1] })));
}

// A comparison's conclusion takes the place of the later recording's own.
function drawConclusion() {
	const list = CONCLUSIONS.map(name => page.sections.find(section => section.name === name)).find(Boolean);
	const sentences = list ? list.rows.map(row => row.cells[0]) : [page.headline].filter(Boolean);

	return sentences.length ? element("section", "conclusion", ...sentences.map(text => element("p", "", text))) : null;
}

// Findings are the answer, and totals are background.
function rankOf(section) {
	return section.name === "findings" ? 0 : section.kind === "record" || section.name === "events" ? 2 : 1;
}

function drawMain(foldsLibraries) {
	const shown = (foldsLibraries && page.folded || page.sections)
		.filter(section => !CONCLUSIONS.includes(section.name)).sort((a, b) => rankOf(a) - rankOf(b));
	const parts = shown.map(section => drawSection(section, "h2", section === shown.find(isTable)));
	const flames = page.flames.filter(flame => flame.frames.length).map(flame => drawFlame(flame, foldsLibraries));

	// The graphs follow the first table, which is the answer.
	parts.splice(shown.findIndex(isTable) + 1, 0, page.timeline && drawTimeline(page.timeline), ...flames);

	const all = [drawConclusion(), ...parts].filter(Boolean);

	return element("main", "", ...all.length ? all : [note("There is nothing to show.")]);
}

function foldSwitch() {
	const hasLibraries = page.flames.some(flame => flame.names.some(([, kind]) => kind === "library" || kind === "kernel"));
	const toggle = button("link", "Fold libraries", () => {
		const folds = toggle.getAttribute("aria-pressed") !== "true";

		toggle.setAttribute("aria-pressed", folds);
		document.querySelector("main").replaceWith(drawMain(folds));
	});

	toggle.title = "Charge the time of libraries, start-up code and the kernel to their callers";
	toggle.setAttribute("aria-pressed", false);
	return hasLibraries ? toggle : null;
}

document.addEventListener("DOMContentLoaded", () => {
	Object.assign(page, JSON.parse(document.getElementById("data").textContent));
	applyTheme();
	document.title = page.title;
	document.addEventListener("keydown", focusSearch);
	document.body.append(
		element("header", "", element("h1", "", page.title), foldSwitch(), button("link", "Light / dark", switchTheme)),
		drawRecordingFacts(), drawMain(false),
		element("footer", "note", "Made by perfline. Tab and the arrows move, Enter opens or zooms, Escape goes back, / searches.",
			page.functions.length ? " Only the functions of the top rows are annotated." : null));
});
