// SPDX-License-Identifier: GPL-2.0-only
// Tables that sort, search and open. The rows of a tree open into further rows of the same table.
/* global element, button, note, searchBox, readable, columnsOf, cellElement, labelOf, drawSections, showFunction */
/* exported drawTable, headingElement, leftOutNote */
"use strict";

const ROWS_AT_FIRST = 15;
const ROWS_AT_A_TIME = 500;
const ROWS_WORTH_A_SEARCH = 8;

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
	const facts = columnsOf(section).filter(column => !column.heading && row.cells[column.index]);

	return facts.length ? element("dl", "facts", ...facts.map(column => Object.assign(
		element("div", "", element("dt", "", labelOf(column.name), column.series && ` of ${column.series}`), cellElement("dd", column, row)),
		{ title: [column.help, column.series].filter(Boolean).join(": ") }))) : null;
}

class Table {
	constructor(section, isOutermost) {
		this.section = section;
		this.columns = columnsOf(section).filter(column => column.heading &&
			(section.shape === "tree" || section.rows.some(row => row.cells[column.index] !== null)));
		this.isTree = section.shape === "tree";
		this.indented = this.columns.filter(column => column.type === "text").pop();
		this.opened = new Set();
		this.details = new Map();
		this.togglers = new Map();
		this.query = "";
		this.limit = ROWS_AT_FIRST;
		this.head = element("tr", "", element("td", "gutter"),
			...this.columns.map(column => this.drawHeading(column)), element("td", "rest"));
		this.body = element("tbody");
		this.foot = element("div", "more");
		if (isOutermost || section.rows.length === 1 || this.isTree)
			this.open(section.rows[0]);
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

	matches(row) {
		return row.cells.some(cell => cell !== null && String(cell).toLowerCase().includes(this.query)) ||
			(this.isTree && (row.detail || []).some(below => below.rows.some(child => this.matches(child))));
	}

	arrange(rows) {
		const found = rows.filter(row => !this.query || this.matches(row));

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
		}
		this.body.append(line);
		if (this.opened.has(row) && row.detail.length)
			this.drawDetail(row, depth);
	}

	drawDetail(row, depth) {
		if (this.isTree) {
			for (const below of row.detail) {
				this.arrange(below.rows).forEach(child => this.drawRow(child, depth + 1));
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
		const rows = this.arrange(this.section.rows), hidden = rows.length - this.limit;

		this.body.replaceChildren();
		rows.slice(0, this.limit).forEach(row => this.drawRow(row, 0));
		this.foot.replaceChildren(rows.length ? "" : note("No row matches."));
		if (hidden > 0) {
			this.foot.append(button("link", `Show more (${readable("count", hidden)} to go)`, () => {
				this.limit += ROWS_AT_A_TIME;
				this.draw();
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
