"use strict";

/**
 * Sorts a table by the column of a heading, or reverses that order. Cells without a value go last.
 * @param {HTMLTableCellElement} heading
 * @returns {void}
 */
function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const numeric = heading.classList.contains("number");
  const collator = new Intl.Collator("en", { numeric: true });
  const entries = Array.from(table.tBodies[0].rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: numeric ? cell.dataset.key : cell.textContent };
  });
  entries.sort((a, b) => {
    if (a.key === "" || b.key === "") return Number(a.key === "") - Number(b.key === "");
    return sign * (numeric ? Number(a.key) - Number(b.key) : collator.compare(a.key, b.key));
  });
  for (const { row } of entries) table.tBodies[0].append(row);
}

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => sortBy(heading));
}
