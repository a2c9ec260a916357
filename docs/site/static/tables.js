// Gives each cell of a wide table its column's heading, which site.css shows on a phone.
document.addEventListener("DOMContentLoaded", () => {
  for (const table of document.querySelectorAll("table.docutils")) {
    const headings = [...table.querySelectorAll("thead th")].map((th) => th.textContent.trim());
    if (headings.length < 3) continue;
    table.classList.add("cards");
    for (const cell of table.querySelectorAll("td")) cell.dataset.heading = headings[cell.cellIndex];
  }
});
