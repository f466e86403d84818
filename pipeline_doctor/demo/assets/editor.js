// A text area over a highlighted copy of its text. The text only ever enters the page as text nodes.
const WORDS = {
  python: "and as assert break class continue def del elif else except False finally for from if import in is lambda " +
    "None not or pass raise return True try while with yield",
  sql: "all alter and as asc begin between by case cast check commit create cross default delete desc distinct drop " +
    "else end except exists filter foreign from full group having if in index inner insert into is join key left " +
    "like limit not null on or order outer over partition primary recursive references right rows select set table " +
    "then trigger union unique update using values view when where window with",
};
const buildTokenPattern = (comment, language, flags) => new RegExp([
  `(?<comment>${comment}.*)`,
  String.raw`(?<string>"""[^]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`,
  String.raw`(?<keyword>\b(?:${WORDS[language].replaceAll(" ", "|")})\b)`,
  String.raw`(?<number>\b\d[\d_.]*)`,
  String.raw`(?<call>\b\w+(?=\())`,
  String.raw`(?<plain>\w+|[^])`,
].join("|"), flags);
const TOKENS = { python: buildTokenPattern("#", "python", "g"), sql: buildTokenPattern("--", "sql", "gi") };

function highlightLines(source, language) {
  const line = () => document.createElement("div");
  const lines = [line()];
  for (const match of source.matchAll(TOKENS[language])) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    match[0].split("\n").forEach((piece, index) => {
      if (index) lines.push(line());
      const span = Object.assign(document.createElement("span"), { className: kind, textContent: piece });
      if (piece) lines.at(-1).append(kind === "plain" ? piece : span);
    });
  }
  return lines;
}

function setUpEditor(editor) {
  const area = editor.querySelector("textarea");
  const resetButtons = editor.querySelectorAll("[data-code]");
  const paintCode = () => {
    const lines = highlightLines(area.value, editor.dataset.language);
    lines.forEach((line) => line.normalize());
    editor.querySelector(".painted").replaceChildren(...lines);
    resetButtons.forEach((button) => (button.hidden = area.value === button.dataset.code));
  };
  const insertText = (text) => document.execCommand("insertText", false, text); // Unlike `value`, it can be undone.
  paintCode();
  area.oninput = paintCode;
  for (const button of resetButtons) {
    button.onclick = () => {
      area.focus();
      area.select();
      insertText(button.dataset.code);
    };
  }
  let isLeaving = false;
  area.onkeydown = (event) => {
    if (area.readOnly) return;
    if (event.key === "Enter") {
      event.preventDefault();
      const indent = area.value.slice(0, area.selectionStart).split("\n").at(-1).match(/^ */)[0];
      if (!event.ctrlKey && !event.metaKey) insertText(`\n${indent}`);
      else if (!event.repeat) area.form.requestSubmit();
    } else if (event.key === "Tab" && !event.shiftKey && !isLeaving && area.selectionStart === area.selectionEnd) {
      event.preventDefault();
      insertText("    ");
    }
    isLeaving = event.key === "Escape";
  };
}
