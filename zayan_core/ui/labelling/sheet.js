// The annotator's rows as a table. Its edits go through the same outbox as the cards' answers.
// It is served with panels.js in front of it.

const AT_FIRST = { rows: 100, features: 40 }; // a table of millions of cells would freeze the tab
const CANT_TELL = -1;

function dropDown(names, ariaLabel, action) {
  const options = names.map(([value, name]) => new Option(name, value));
  const element = Object.assign(make("select", "", new Option("", ""), ...options), { ariaLabel });
  element.onchange = () => action(element.value === "" ? null : Number(element.value));
  return element;
}

class Sheet {
  constructor(root, data, desk) {
    Object.assign(this, { data, desk, shown: { ...AT_FIRST }, order: data.ids.map((_, index) => index) });
    this.parts = { table: make("table", ""), count: make("span", "count") };
    const more = (kind) => (this.parts[kind] = button("", () => ((this.shown[kind] *= 3), this.layOut())));
    const below = make("div", "line", this.parts.count, more("rows"), more("features"));
    root.replaceChildren(make("div", "scroller", this.parts.table), below);
    root.onkeydown = (event) => this.press(event);
    this.layOut();
  }

  layOut() {
    const { data, shown, parts } = this;
    const names = data.features.slice(0, shown.features).map(({ name }, column) => this.heading(name, column));
    const head = make("tr", "", this.heading("Row", -1), make("th", "", "Your label"), make("th", "", "How sure"), ...names);
    this.lines = this.order.slice(0, shown.rows).map((index) => this.line(index));
    parts.table.replaceChildren(make("thead", "", head), make("tbody", "", ...this.lines.map((each) => each.element)));
    for (const kind of ["rows", "features"]) {
      parts[kind].hidden = shown[kind] >= data[kind].length;
      parts[kind].textContent = `Show more ${kind} (${shown[kind]} of ${data[kind].length} shown)`;
    }
    this.draw();
  }

  heading(name, column) {
    const sort = Object.assign(button("", () => this.sortBy(column), name), { title: `Sort by ${name}` });
    const ariaSort = column === this.sorted ? (this.sign > 0 ? "ascending" : "descending") : null;
    return Object.assign(make("th", "", sort), { ariaSort });
  }

  sortBy(column) {
    [this.sign, this.sorted] = [column === this.sorted ? -this.sign : 1, column];
    const value = (index) => (column < 0 ? index : this.data.rows[index][column]);
    const missing = (index) => Number(value(index) === null);
    this.order.sort((a, b) => missing(a) - missing(b) || this.sign * ((value(a) > value(b)) - (value(a) < value(b))));
    this.layOut();
  }

  line(index) {
    const { classes, cantTell, sureness, ids, rows } = this.data;
    const row = ids[index];
    const given = () => this.desk.answers()[row];
    const give = (label, sure) => {
      this.desk.give({ row, label, sure: label === null || label === CANT_TELL ? null : sure, via: "sheet" });
      this.draw();
    };
    const labels = [...classes, cantTell].map(({ label, name }) => [label, name]);
    const label = dropDown(labels, `Label of row ${index + 1}`, (chosen) => give(chosen, given()?.sure ?? null));
    const sure = dropDown([...sureness.entries()], `How sure of row ${index + 1}`, (level) => give(given().label, level));
    const values = rows[index].slice(0, this.shown.features).map((value) => (value === null ? "" : spell(value)));
    const cells = [String(index + 1), label, sure, ...values].map((content) => make("td", "", content));
    return { row, label, sure, element: make("tr", "", ...cells) };
  }

  draw() {
    const answers = this.desk.answers?.(); // the outbox calls again once it is there
    for (const { row, label, sure } of this.lines) {
      const given = answers?.[row];
      const set = (select, value) => select.value !== String(value ?? "") && (select.value = value ?? "");
      set(label, given?.label);
      set(sure, given?.sure);
      label.disabled = !answers || this.desk.locked.has(row);
      sure.disabled = label.disabled || !given || given.label === CANT_TELL;
    }
    this.parts.count.textContent = `${Object.keys(answers ?? {}).length} of ${this.data.ids.length} answered`;
  }

  press(event) {
    event.stopPropagation(); // Streamlit has keys of its own, such as R for rerun
    const at = this.lines.findIndex(({ label, sure }) => event.target === label || event.target === sure);
    if (event.key !== "Enter" || at < 0) return;
    event.preventDefault();
    this.lines.slice(at + 1).find(({ label }) => !label.disabled)?.label.focus();
  }
}

export default function ({ data, parentElement }) {
  const desk = (window[data.desk] ??= {});
  const sheet = new Sheet(parentElement.querySelector(".sheet"), data, desk);
  desk.draw = () => sheet.draw();
}
