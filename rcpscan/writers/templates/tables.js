
// Long tables sort by a click on a heading, and filter by what is typed above them.
for (const table of document.querySelectorAll("table.long")) {
  const body = table.tBodies[0], headings = [...table.tHead.rows[0].cells];
  const filter = document.createElement("input");
  filter.type = "search";
  filter.placeholder = filter.ariaLabel = "Filter these rows";
  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of body.rows) {
      const text = [...row.cells].map(cell => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every(word => text.includes(word));
    }
  });
  table.parentElement.before(filter);
  headings.forEach((heading, index) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach(each => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const text = row => row.cells[index].textContent, number = row => parseFloat(text(row).replace(/[,=]/g, ""));
      const order = heading.classList.contains("number")
        ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0
        : (a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true });
      body.append(...[...body.rows].sort(order));
    });
  });
}
