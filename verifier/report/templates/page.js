"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const statements = all("main .statement");
const filters = document.getElementById("filters");
const dialog = document.querySelector("dialog");

function filter() {
  const selector = filters.querySelector("[aria-pressed=true]").dataset.show || "*";
  const words = filters.querySelector("input").value.toLowerCase();
  for (const each of statements) {
    each.hidden = !each.matches(selector) || !each.querySelector(".name").textContent.toLowerCase().includes(words);
  }
  for (const file of all(".file")) file.hidden = all(".statement", file).every((each) => each.hidden);
  document.getElementById("none").hidden = statements.some((each) => !each.hidden);
}

if (filters) {
  filters.hidden = false;
  filters.querySelector("input").addEventListener("input", filter);
  for (const button of all("[data-show]")) {
    button.addEventListener("click", () => {
      for (const other of all("[data-show]")) other.setAttribute("aria-pressed", other === button);
      filter();
    });
  }
  document.getElementById("unfold").addEventListener("click", ({ target }) => {
    const open = target.textContent === "Open all";
    for (const each of statements) each.open = open;
    target.textContent = open ? "Close all" : "Open all";
  });
}

// A link shows its statement on top of the page, which keeps the reader's place and works whatever is filtered out.
for (const link of all("a[href^='#']")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const copy = document.getElementById(link.hash.slice(1)).cloneNode(true);
    copy.removeAttribute("id");
    Object.assign(copy, { open: true, hidden: false });
    dialog.lastElementChild.replaceChildren(copy);
    dialog.showModal();
  });
}
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
