// SPDX-License-Identifier: GPL-2.0-only
// Tables that sort, search and open. The rows of a tree open into further rows of the same table.
/* global element, button, note, searchBox, readable, columnsOf, cellOf, cellElement, labelOf, drawSections, showFunction */
/* exported drawTable, headingElement, leftOutNote */
"use strict";

const ROWS_AT_FIRST = 15;
const ROWS_AT_A_TIME = 500;
const ROWS_WORTH_A_SEARCH = 9;
const COLUMNS_WORTH_THINNING = 8;

function headingElement(column, columns, content) {
	const isOneOfSeveral = columns.some(other => other.name === column.name && other !== column);
	const heading = element("th", column.type, content,
		isOneOfSeveral ? element("small", "", column.series) : null);

	heading.title = [column.help, column.series].filter(Boolean).join(": ");
	heading.scope = "col";
	return heading;
}

function leftOutNote(section) {
	const { rows, total } = section, count = number => readable("count", number);
	const closed = section.opens ? rows.filter(row => !row.detail).length : 0;
	const parts = [
		rows.length < total && `${count(total - rows.length)} of ${count(total)} rows`,
		closed && `what lies behind ${count(closed)} of the rows here`,
	].filter(Boolean);

	return parts.length ? note(`Left out to keep the page small: ${parts.join(", and ")}.`) : null;
}

// Text ascends, numbers descend, and absent cells come last either way.
function compareRows(column, direction) {
	const key = value => column.type === "address" ? value.padStart(18) : value;
	const sign = direction === "ascending" ? 1 : -1;

	return (first, second) => {
		const a = first.cells[column.index], b = second.cells[column.index];

		if (a === null || b === null)
			return (a === null) - (b === null);
		return sign * ((key(a) > key(b)) - (key(a) < key(b)));
	};
}

// The columns that the table has no room for.
function drawFacts(section, row) {
	const facts = columnsOf(section).filter(column => !column.heading && column.name !== "remedy" && row.cells[column.index]);

	return facts.length ? element("dl", "facts", ...facts.map(column => Object.assign(
		element("div", "", element("dt", "", labelOf(column.name), column.series && ` of ${column.series}`), cellElement("dd", column, row)),
		{ title: [column.help, column.series].filter(Boolean).join(": ") }))) : null;
}

function drawAdvice(section, row) {
	return [["remedy", "Remedy: "], ["command", "Detail: "]].filter(([name]) => cellOf(section, row, name)).map(
		([name, label]) => element("p", "remedy", element("b", "", label), cellOf(section, row, name)));
}

// A wide table also loses its columns of zeros, and its constant keys, and starts with the rows' names.
// Two columns of one heading get their own names too.
function chooseColumns(section) {
	const headed = columnsOf(section).filter(column => column.heading);
	const isWide = headed.length >= COLUMNS_WORTH_THINNING, isCompared = headed.some(column => column.name === "comparison");
	const isEmpty = cell => cell === null || (isWide && cell === 0 && !isCompared);
	const isConstant = ({ key, index }) => key && isWide && section.rows.length > 1 &&
		section.rows.every(row => row.cells[index] === section.rows[0].cells[index]);
	const shown = headed.filter(column => section.shape === "tree" ||
		!(isConstant(column) || section.rows.every(row => isEmpty(row.cells[column.index]))));

	const comesFirst = column => isWide && section.shape !== "tree" && (column.isName || (column.key && column.name === "source"));
	const isAmbiguous = column => !column.name.includes(":") &&
		headed.some(other => other.heading === column.heading && other.name !== column.name);

	return [...shown.filter(comesFirst), ...shown.filter(column => !comesFirst(column))].map(column =>
		isAmbiguous(column) ? { ...column, heading: `${column.heading} ${column.name.split("_")[0]}` } : column);
}

// The text that a row has on the screen, and the whole of its names.
function textOf(section, row) {
	row.text = row.text || columnsOf(section).map(column => {
		const cell = row.cells[column.index];

		return cell === null ? "" : `${cell}\n${readable(column.type, cell)}`;
	}).join("\n").toLowerCase();
	return row.text;
}

// Redrawing takes the open rows out of the document, which would scroll their panes to the top.
function keepScrolling(container, redraw) {
	const places = [...container.querySelectorAll(".scroll")].map(pane => [pane, pane.scrollTop, pane.scrollLeft]);

	redraw();
	for (const [pane, top, left] of places)
		pane.scrollTo(left, top);
}

class Table {
	constructor(section, isOutermost) {
		this.section = section;
		this.columns = chooseColumns(section);
		this.isTree = section.shape === "tree";
		this.indented = this.columns.filter(column => column.type === "text").pop();
		this.opened = new Set();
		this.details = new Map();
		this.togglers = new Map();
		this.lines = new Map();
		this.query = "";
		this.limit = ROWS_AT_FIRST;
		this.head = element("tr", "", element("td", "gutter"),
			...this.columns.map(column => this.drawHeading(column)), element("td", "rest"));
		this.body = element("tbody");
		this.foot = element("div", "more");
		this.showOrder();
		if (isOutermost || section.rows.length === 1 || this.isTree)
			this.open(section.rows[0]);
	}

	// Unless the section says what ranks it, that is the first measure that the rows descend by.
	showOrder() {
		const { rows, sortedBy } = this.section;
		const descends = ({ index }) => rows.every((row, i) => !i || row.cells[index] <= rows[i - 1].cells[index]) &&
			rows[0].cells[index] > rows[rows.length - 1].cells[index];
		const place = rows.length ? this.columns.findIndex(column =>
			column.measure && (sortedBy ? column.name === sortedBy : descends(column))) : -1;

		if (place >= 0)
			this.head.children[place + 1].setAttribute("aria-sort", "descending");
	}

	drawHeading(column) {
		const heading = headingElement(column, this.columns, button("", column.heading, () => {
			const [usual, reverse] = ["text", "address"].includes(column.type) ?
				["ascending", "descending"] : ["descending", "ascending"];
			const direction = heading.getAttribute("aria-sort") === usual ? reverse : usual;

			for (const other of this.head.children)
				other.removeAttribute("aria-sort");
			heading.setAttribute("aria-sort", direction);
			this.compare = compareRows(column, direction);
			this.draw();
		}));

		return heading;
	}

	// A tree opens as far as it doesn't branch.
	open(row) {
		if (!row || !row.detail)
			return;
		this.opened.add(row);
		if (this.isTree && row.detail.length && row.detail[0].rows.length === 1)
			this.open(row.detail[0].rows[0]);
	}

	toggle(row) {
		if (!this.opened.delete(row))
			this.open(row);
		this.draw();
		this.togglers.get(row).focus({ preventScroll: true });
	}

	// A function's callers and callees have many names, so only a tree is searched in those.
	matches(section, row) {
		return textOf(section, row).includes(this.query) || (row.detail || []).some(below =>
			(this.isTree || below.shape !== "tree") && below.rows.some(child => this.matches(below, child)));
	}

	arrange(section) {
		const found = section.rows.filter(row => !this.query || this.matches(section, row));

		return this.compare ? found.sort(this.compare) : found;
	}

	drawRow(row, depth) {
		const cells = this.columns.map(column => cellElement("td", column, row));
		const gutter = element("td", "gutter");
		const opensIntoCode = (row.detail || []).some(below => below.shape === "code");
		const line = element("tr", "row", gutter, ...cells, element("td", "rest",
			row.code && !opensIntoCode ? button("link", "annotate", () => showFunction(...row.code)) : null));
		const handle = this.isTree && cells[this.columns.indexOf(this.indented)] || gutter;

		if (handle !== gutter)
			handle.style.paddingLeft = `${1.6 + depth * 0.8}em`;
		if (row.detail && row.detail.length) {
			const toggler = button("toggle", "");

			toggler.setAttribute("aria-label", "Details");
			toggler.setAttribute("aria-expanded", this.opened.has(row));
			this.togglers.set(row, toggler);
			handle.prepend(toggler);
			line.classList.add("opens");
			line.onclick = event => {
				if (event.target === toggler || (!event.target.matches(".link") && getSelection().isCollapsed))
					this.toggle(row);
			};
		} else if (this.isTree && !row.detail) {
			handle.append(element("span", "note", " … left out"));
		} else if (this.section.opens && !row.detail) {
			line.lastChild.append(element("span", "note", " details left out"));
		}
		line.dataset.comparison = cellOf(this.section, row, "comparison") || "";
		this.lines.set(row, line);
		this.body.append(line);
		if (cellOf(this.section, row, "remedy"))
			this.body.append(this.wideRow(...drawAdvice(this.section, row)));
		if (this.opened.has(row) && row.detail.length)
			this.drawDetail(row, depth);
	}

	drawDetail(row, depth) {
		if (this.isTree) {
			for (const below of row.detail) {
				this.arrange(below).forEach(child => this.drawRow(child, depth + 1));
				if (below.rows.length < below.total)
					this.body.append(this.wideRow(leftOutNote(below)));
			}
			return;
		}
		if (!this.details.has(row))
			this.details.set(row, this.wideRow(drawFacts(this.section, row), ...drawSections(row.detail, "h3")));
		this.body.append(this.details.get(row));
	}

	wideRow(...content) {
		const cell = element("td", "", element("div", "inside", ...content));

		cell.colSpan = this.columns.length + 2;
		return element("tr", "detail", cell);
	}

	draw() {
		const rows = this.arrange(this.section), hidden = rows.length - this.limit;

		keepScrolling(this.body, () => {
			this.body.replaceChildren();
			rows.slice(0, this.limit).forEach(row => this.drawRow(row, 0));
		});
		this.foot.replaceChildren(rows.length ? "" : note("No row matches."));
		if (hidden > 0) {
			this.foot.append(button("link", `Show more (${readable("count", hidden)} to go)`, () => {
				const firstNew = rows[this.limit];

				this.limit += ROWS_AT_A_TIME;
				this.draw();
				(this.togglers.get(firstNew) || Object.assign(this.lines.get(firstNew), { tabIndex: -1 })).focus();
			}));
		}
	}
}

function drawTable(section, header, isOutermost) {
	const table = new Table(section, isOutermost);

	if (section.rows.length >= ROWS_WORTH_A_SEARCH) {
		header.append(searchBox("Search rows", query => {
			table.query = query;
			table.draw();
		}));
	}
	table.draw();
	return [element("div", "scroll", element("table", "", element("thead", "", table.head), table.body)),
		table.foot, leftOutNote(section)];
}
