"use strict";
const REACH = 24;  // How near the pointer must be to a point, in a chart's own units.
const tip = document.getElementById("tip");

function showNearest(event, chart, values) {
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(chart.getScreenCTM().inverse());
  // A bar answers along its whole length, so a point straight across or above counts too, but less.
  const distance = ([x, y]) => {
    const [across, up] = [Math.abs(x - at.x), Math.abs(y - at.y)];
    return Math.min(Math.hypot(across, up), REACH / 2 + Math.min(across, up));
  };
  const nearest = values.reduce((best, one) => (distance(one) < distance(best) ? one : best));
  tip.hidden = distance(nearest) > REACH;
  tip.textContent = nearest[2];
  const right = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const isLow = event.clientY + tip.offsetHeight + 20 > innerHeight;
  tip.style.left = `${Math.max(Math.min(event.clientX + 14, right), 4)}px`;
  tip.style.top = `${isLow ? event.clientY - tip.offsetHeight - 10 : event.clientY + 16}px`;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const isNumeric = heading.classList.contains("number");
  const key = (row) => {
    const cell = row.cells[heading.cellIndex];
    return isNumeric ? parseFloat(cell.dataset.value) : cell.textContent;
  };
  const order = (one, other) => {
    if (!isNumeric) return sign * one.localeCompare(other, "en", { numeric: true });
    return Number.isNaN(one) - Number.isNaN(other) || sign * (one - other) || 0;  // No figure comes last either way.
  };
  body.append(...[...body.rows].sort((one, other) => order(key(one), key(other))));
  for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

for (const chart of document.querySelectorAll("svg[data-values]")) {
  const values = JSON.parse(chart.dataset.values);
  for (const name of values.length ? ["pointermove", "pointerdown"] : []) {
    chart.addEventListener(name, (event) => showNearest(event, chart, values));
  }
  chart.addEventListener("mouseleave", () => { tip.hidden = true; });
}
addEventListener("scroll", () => { tip.hidden = true; });
for (const heading of document.querySelectorAll("th[tabindex]")) {
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}
