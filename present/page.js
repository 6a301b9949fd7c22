"use strict";

/** @typedef {{text: string, key: string}} Cell Its key is the number to sort by, or else its text. */

const collator = new Intl.Collator("en", { numeric: true });

/**
 * Tightens a table that would scroll sideways and, if that is not enough, stacks its cells.
 * @param {HTMLElement} frame
 * @returns {void}
 */
function fit(frame) {
  frame.classList.remove("tight", "stacked");
  frame.classList.toggle("tight", frame.scrollWidth > frame.clientWidth);
  if (frame.scrollWidth <= frame.clientWidth) return;

  const headings = Array.from(frame.querySelectorAll("thead th"), (heading) => heading.textContent);
  for (const cell of frame.querySelectorAll("td")) cell.dataset.heading = headings[cell.cellIndex] ?? "";
  frame.classList.add("stacked");
}

/** A Listing sorts a table. Of a long one it holds every row, and lays out only the first that match a search. */
class Listing {
  /** @param {HTMLElement} element */
  constructor(element) {
    this.table = element.querySelector("table");
    this.headings = Array.from(this.table.tHead.rows[0].cells);
    this.search = element.querySelector(".search");
    /** @type {Cell[][]} */
    this.rows = Array.from(this.table.tBodies[0].rows, (row) =>
      Array.from(row.cells, (cell) => ({ text: cell.textContent, key: cell.dataset.key ?? cell.textContent })));
    this.most = this.rows.length;
    for (const heading of this.headings) heading.addEventListener("click", () => this.sortBy(heading));
    if (!this.search) return;

    for (const row of JSON.parse(element.querySelector("script")?.textContent ?? "[]")) {
      this.rows.push(row.map((cell) => (Array.isArray(cell) ? { text: cell[0], key: cell[1] } : { text: cell, key: cell })));
    }
    this.search.querySelector("input").addEventListener("input", () => this.layOut());
    this.search.querySelector("button")?.addEventListener("click", () => {
      this.most *= 4;
      this.layOut();
    });
  }

  /**
   * Sorts by the column of a heading, or reverses that order. Cells without a value go last.
   * @param {HTMLTableCellElement} heading
   * @returns {void}
   */
  sortBy(heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of this.headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

    const numeric = heading.classList.contains("number");
    this.rows.sort((first, second) => {
      const a = first[heading.cellIndex].key;
      const b = second[heading.cellIndex].key;
      if (a === "" || b === "") return Number(a === "") - Number(b === "");
      return sign * (numeric ? Number(a) - Number(b) : collator.compare(a, b));
    });
    this.layOut();
  }

  /** @returns {void} */
  layOut() {
    const sought = this.search?.querySelector("input").value.toLowerCase() ?? "";
    const numeric = this.headings.map((heading) => heading.classList.contains("number"));
    const matching = this.rows.filter((row) => row.some((cell, i) => sought === "" || ((i === 0 || !numeric[i]) && cell.text.toLowerCase().includes(sought))));
    const body = document.createElement("tbody");
    for (const row of matching.slice(0, this.most)) {
      const line = body.appendChild(document.createElement("tr"));
      for (const [i, { text, key }] of row.entries()) {
        const cell = line.insertCell();
        cell.textContent = text;
        if (numeric[i]) cell.dataset.key = key;
      }
    }
    this.table.tBodies[0].replaceWith(body);
    fit(this.table.parentElement);
    if (!this.search) return;

    const isWhole = matching.length <= this.most;
    this.search.querySelector("output").value = (isWhole ? "" : `The first ${this.most} of `) + `${matching.length} ${matching.length === 1 ? "row" : "rows"}`;
    this.search.querySelector("button")?.toggleAttribute("hidden", isWhole);
  }
}

for (const element of document.querySelectorAll(".listing")) new Listing(element);

let fittedWidth = 0;
new ResizeObserver(() => {
  if (document.body.clientWidth === fittedWidth) return;
  fittedWidth = document.body.clientWidth;
  document.querySelectorAll(".table").forEach(fit);
}).observe(document.querySelector("nav"));
