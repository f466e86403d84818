// Shows HTML from the views and handles its links, tables and forms. widgets.py prepends editor.js and graph.js.

// Streamlit reruns the page on `popstate`, so the address is the only navigation state and Back works.
function navigate(query, isMerged) {
  const parameters = new URLSearchParams(isMerged ? location.search : "");
  for (const [name, value] of new URLSearchParams(query)) value ? parameters.set(name, value) : parameters.delete(name);
  history.pushState({}, "", `?${parameters}`);
  dispatchEvent(new PopStateEvent("popstate"));
}

function sortTable(header) {
  const direction = header.ariaSort === "ascending" ? -1 : 1;
  for (const other of header.parentElement.children) other.ariaSort = null;
  header.ariaSort = direction > 0 ? "ascending" : "descending";
  const body = header.closest("table").tBodies[0];
  const getText = (row) => row.cells[header.cellIndex].textContent;
  const getNumber = (row) => Number(getText(row).replaceAll(",", "") || NaN);
  const compareRows = (a, b) =>
    (getText(a) === "NaN") - (getText(b) === "NaN") ||
    direction * (getNumber(a) - getNumber(b) || getText(a).localeCompare(getText(b), "en", { numeric: true }));
  body.append(...[...body.rows].sort(compareRows));
}

// A draft is a field's value while it differs from the rendered one. It survives a reload of the tab.
function restoreDraft(field) {
  const key = `draft/${field.dataset.draft}`;
  const renderedValue = field.value;
  const saveDraft = () =>
    field.value === renderedValue ? sessionStorage.removeItem(key) : sessionStorage.setItem(key, field.value);
  field.value = sessionStorage.getItem(key) ?? renderedValue;
  field.addEventListener("input", saveDraft);
  saveDraft();
}

function replaceContent(root, html) {
  const { name, selectionStart, selectionEnd } = root.contains(document.activeElement) ? document.activeElement : {};
  root.innerHTML = root.renderedHtml = html;
  root.querySelectorAll("[data-draft]").forEach(restoreDraft);
  root.querySelectorAll(".editor").forEach(setUpEditor);
  if (root.querySelector(".graph")) setUpGraph(root);
  const field = name && root.querySelector(`[name="${CSS.escape(name)}"]`);
  if (field) field.focus({ preventScroll: true });
  if (field && selectionStart != null) field.setSelectionRange(selectionStart, selectionEnd);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".view");
  if (root.renderedHtml !== data) replaceContent(root, data);
  root.onclick = (event) => {
    const findTarget = (selector) => event.target.closest(selector);
    const link = findTarget("a[href^='?'], [data-query]");
    if (link && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
    if (link || (findTarget(".send") && event.detail > 1)) event.preventDefault();
    if (link && event.detail < 2) navigate(link.dataset.query ?? link.search, "query" in link.dataset);
    if (findTarget(".sort")) sortTable(findTarget("th"));
    if (findTarget(".enlarge")) root.classList.toggle("enlarged");
  };
  root.onchange = ({ target }) => {
    if (target.dataset.parameter) navigate({ [target.dataset.parameter]: target.value }, true);
  };
  root.onkeydown = (event) => {
    if (event.key === "Enter" && event.target.matches("g")) root.onclick(event);
    if (event.key === "Escape" && !event.target.matches("textarea")) root.classList.remove("enlarged");
  };
  root.onsubmit = (event) => {
    event.preventDefault();
    event.target.ariaBusy = "true";
    event.target.querySelector(".send").textContent = "Running…";
    setTriggerValue("sent", Object.fromEntries(new FormData(event.target)));
  };
}
