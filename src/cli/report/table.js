/* A table that sorts, and shows one page at a time, so that a long one stays fast. */
/* global element, link, formatCount */
/* exported Table */
"use strict";

class Table {
    /* A column is {title, value(row), show(row)?, width?, number?}. It starts sorted by the column `sortBy`. */
    constructor(parent, {columns, sortBy, pageSize, empty, choose}) {
        Object.assign(this, {columns, pageSize, choose, rows: [], first: 0});
        this.sortedBy = columns[sortBy];
        this.descending = true;
        this.headers = columns.map(column => this.makeHeader(column));
        this.body = element("tbody");
        this.table = element("table", "", element("thead", "", element("tr", "", ...this.headers)), this.body);
        this.empty = element("p", "empty", empty);
        this.range = element("span");
        this.previous = this.makeTurner("Previous", -pageSize);
        this.next = this.makeTurner("Next", pageSize);
        this.pager = element("div", "pager", this.range, this.previous, this.next);
        parent.append(this.table, this.empty, this.pager);
    }

    makeHeader(column) {
        const header = element("th", column.number ? "number" : "", link(column.title, () => {
            this.descending = column === this.sortedBy ? !this.descending : Boolean(column.number);
            this.sortedBy = column;
            this.show(this.rows);
        }));
        header.style.width = column.width || "";
        return header;
    }

    makeTurner(text, step) {
        const button = element("button", "", text);
        button.addEventListener("click", () => {
            this.first += step;
            this.draw();
        });
        return button;
    }

    makeRow(row) {
        const cell = column => element("td", column.number ? "number" : "", (column.show || column.value)(row));
        const line = element("tr", "", ...this.columns.map(cell));
        line.tabIndex = 0;
        line.addEventListener("click", () => this.choose(row));
        line.addEventListener("keydown", event => event.key === "Enter" && this.choose(row));
        return line;
    }

    show(rows) {
        const {value} = this.sortedBy;
        const sign = this.descending ? -1 : 1;
        this.rows = rows.slice().sort((a, b) => sign * ((value(a) > value(b)) - (value(a) < value(b))));
        this.first = 0;
        this.headers.forEach(header => header.removeAttribute("aria-sort"));
        this.headers[this.columns.indexOf(this.sortedBy)].setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
        this.draw();
    }

    draw() {
        const count = this.rows.length;
        const end = Math.min(this.first + this.pageSize, count);
        this.body.replaceChildren(...this.rows.slice(this.first, end).map(row => this.makeRow(row)));
        this.range.textContent = `${formatCount(this.first + 1)}–${formatCount(end)} of ${formatCount(count)}`;
        this.previous.disabled = this.first === 0;
        this.next.disabled = end === count;
        this.table.hidden = this.pager.hidden = count === 0;
        this.empty.hidden = count > 0;
    }
}
