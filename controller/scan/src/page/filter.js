"use strict";
// The counts are known last, so they are written last. They should be first for the keyboard too.
document.body.prepend(document.querySelector("header"));

const search = document.querySelector("search");
if (search) {
  const text = search.querySelector("[type=search]");
  const facets = [...document.querySelectorAll("[data-facet]")];
  const textOf = (node) => node?.textContent.toLowerCase() ?? "";
  const objects = [...document.querySelectorAll("article")].map((node) => ({
    node,
    text: textOf(node.querySelector("h2")) + " " + textOf(node.querySelector("pre")),
    findings: [...node.querySelectorAll("li")].map((item) => ({ item, text: textOf(item) })),
  }));
  let chosen = {};

  const update = () => {
    const words = text.value.toLowerCase().split(/\s+/);
    const fits = (facet, node) => !(facet in chosen) || chosen[facet] === node.dataset[facet];
    let shown = 0;
    for (const object of objects) {
      let hasAny = false;
      for (const { item, text } of object.findings) {
        const isShown = fits("namespace", object.node) && fits("policy", item) && fits("outcome", item) &&
          words.every((word) => text.includes(word) || object.text.includes(word));
        item.hidden = !isShown;
        hasAny ||= isShown;
      }
      object.node.hidden = !hasAny;
      shown += hasAny;
    }
    for (const button of facets) {
      button.setAttribute("aria-pressed", chosen[button.dataset.facet] === button.value);
    }
    search.querySelector("output").textContent = `${shown} of ${objects.length} objects`;
  };

  for (const button of facets) {
    button.addEventListener("click", () => {
      const facet = button.dataset.facet;
      if (chosen[facet] === button.value) delete chosen[facet];
      else chosen[facet] = button.value;
      update();
    });
  }
  text.addEventListener("input", update);
  search.querySelector("[type=reset]").addEventListener("click", () => {
    chosen = {};
    text.value = "";
    update();
  });
  search.querySelector("[type=checkbox]").addEventListener("change", ({ target }) => {
    for (const diff of document.querySelectorAll("article details")) diff.open = target.checked;
  });
  search.hidden = false;
  update();
}
