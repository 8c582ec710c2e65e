// One row at a time. All the rows are here already, so the next card does not wait for the server.
// It is served with panels.js in front of it.

const FEATURES_AT_FIRST = 12;
const CANT_TELL = -1;

class Cards {
  constructor(root, data, desk) {
    Object.assign(this, { root, data, desk, wanted: FEATURES_AT_FIRST, panels: [], sure: null });
    const back = button("", () => this.go(this.position - 1), make("kbd", "", "←"), "Back");
    const next = button("", () => this.go(this.position + 1), "Next", make("kbd", "", "→"));
    this.parts = { back, next, title: make("strong", "title"), count: make("span", "count") };
    Object.assign(this.parts, { progress: make("progress", ""), note: make("span", "note"), bands: make("div", "") });
    this.parts.more = button("more", () => this.layOut(this.panels.length * 3));
    this.parts.note.role = "status";
    this.choices = [...data.classes, data.cantTell].map((each) => this.choice(each));
    this.levels = data.sureness.map((name, level) => button("", () => this.setSure(level === this.sure ? null : level), name));
    const { title, count, progress, note, bands, more } = this.parts;
    const sure = make("span", "sure", "How sure? (optional, before the class)", make("kbd", "", "↑↓"), ...this.levels);
    const top = make("div", "line", title, progress, count, back, next);
    const options = make("div", "line options", note, data.truth ? "" : sure);
    root.replaceChildren(make("div", "controls", top, make("div", "choices", ...this.choices), options), bands, more);
    this.layOut(this.wanted);
  }

  choice({ name, colour, key, label }) {
    const hint = key && key !== name.toLowerCase() ? make("kbd", "", key) : "";
    // The second half of a double click would answer the next row unseen.
    const element = button("choice", (click) => click.detail < 2 && this.answer(label), hint, make("span", "", name));
    Object.assign(element, { title: name, ariaLabel: name, ariaKeyShortcuts: key });
    element.style.borderLeftColor = colour;
    element.dataset.label = label;
    const light = (on) =>
      this.root.querySelectorAll(`.lane[data-label="${label}"]`).forEach((lane) => lane.classList.toggle("lit", on));
    return Object.assign(element, { onmouseenter: () => light(true), onmouseleave: () => light(false) });
  }

  // Bands of as many features as fit side by side, each with the class names down its left.
  layOut(wanted) {
    const { classes, features } = this.data;
    this.across = this.fitting();
    this.wanted = wanted;
    this.panels = features.slice(0, Math.ceil(wanted / this.across) * this.across).map((each) => panel(each, classes));
    const bands = [];
    for (let first = 0; first < this.panels.length; first += this.across) {
      const names = classes.map(({ name, label }) => {
        const lane = Object.assign(make("div", "lane", name), { title: name });
        lane.dataset.label = label;
        return lane;
      });
      const panels = this.panels.slice(first, first + this.across).map((each) => each.element);
      bands.push(make("div", "band", make("div", "names", ...names), ...panels));
    }
    this.root.style.setProperty("--across", this.across);
    this.root.style.setProperty("--lane", `${Math.max(16, Math.min(40, Math.floor(144 / classes.length)))}px`);
    this.parts.bands.replaceChildren(...bands);
    this.parts.more.hidden = this.panels.length === features.length;
    this.parts.more.textContent = `Show more features (${this.panels.length} of ${features.length} shown)`;
    this.draw();
  }

  fitting() {
    const most = Math.max(1, Math.min(6, Math.floor((this.root.clientWidth - 100) / 160)));
    const first = Math.min(this.data.features.length, FEATURES_AT_FIRST);
    return Math.ceil(first / Math.ceil(first / most)); // eight as four and four, not six and two
  }

  get position() {
    return this.desk.position;
  }

  // The next row without an answer, going round; past the last row if there is none.
  nextOpen(from) {
    const [answers, { ids }] = [this.desk.answers(), this.data];
    const ahead = ids.map((_, step) => (from + step) % ids.length);
    return ahead.find((index) => !answers[ids[index]]) ?? ids.length;
  }

  go(position) {
    this.desk.position = Math.max(0, Math.min(position, this.data.ids.length - 1));
    this.sure = this.desk.answers()[this.data.ids[this.position]]?.sure ?? null;
    this.draw();
  }

  answer(label) {
    const row = this.data.ids[this.position];
    if (this.desk.locked.has(row)) return;
    this.desk.give({ row, label, sure: label === CANT_TELL ? null : this.sure });
    const next = this.nextOpen(this.position);
    this.last = `Row ${this.position + 1}: ${(this.data.classes[label] ?? this.data.cantTell).name}`;
    this.go(this.data.truth || next === this.data.ids.length ? this.position : next);
  }

  setSure(level) {
    const row = this.data.ids[this.position];
    const given = this.desk.answers()[row];
    if (this.desk.locked.has(row) || this.data.truth) return;
    this.sure = level;
    if (given && given.label !== CANT_TELL) this.desk.give({ row, label: given.label, sure: level });
    this.draw();
  }

  draw() {
    const { desk, data, parts } = this;
    if (!desk.answers) return; // the outbox calls again once it is there
    if (this.position === undefined) return this.go(this.nextOpen(0));
    const [answers, row, total] = [desk.answers(), data.ids[this.position], data.ids.length];
    const [given, done, locked] = [answers[row], Object.keys(answers).length, desk.locked.has(row)];
    parts.title.textContent = `${data.truth ? "Practice row" : "Row"} ${this.position + 1} of ${total}`;
    parts.count.textContent = `${done} answered`;
    Object.assign(parts.progress, { max: total, value: done, ariaLabel: "Progress" });
    parts.back.disabled = this.position === 0;
    parts.next.disabled = this.position === total - 1;
    const [kind, note] = data.truth ? this.feedback(answers, given) : this.remark(done === total, locked);
    Object.assign(parts.note, { className: `note ${kind}`, textContent: note });
    for (const each of this.choices) {
      Object.assign(each, { ariaPressed: Number(each.dataset.label) === given?.label, disabled: locked });
    }
    this.levels.forEach((each, level) => Object.assign(each, { ariaPressed: level === this.sure, disabled: locked }));
    this.panels.forEach((each, index) => each.show(data.rows[this.position][index]));
  }

  remark(finished, locked) {
    if (locked) return ["", "This answer is locked."];
    if (finished) return ["right", "That was all of them. Thank you! You can still go back and change an answer."];
    return ["last", this.last ?? ""];
  }

  feedback(answers, given) {
    if (!given) return ["", ""];
    const { truth, ids, classes } = this.data;
    const right = ids.filter((row, index) => answers[row]?.label === truth[index]).length;
    const tally = `${right} of ${Object.keys(answers).length} right so far.`;
    const name = classes[truth[this.position]].name;
    return given.label === truth[this.position]
      ? ["right", `Right: it is ${name}. ${tally}`]
      : ["wrong", `It is ${name}. ${tally}`];
  }

  press(event) {
    const target = event.composedPath()[0];
    const theirs = target.matches?.("input, textarea") || (target.role === "tab" && event.key.startsWith("Arrow"));
    if (theirs || event.ctrlKey || event.metaKey || event.altKey || this.position === undefined) return;
    const chosen = [...this.data.classes, this.data.cantTell].find(({ key }) => key === event.key.toLowerCase());
    const action = {
      ArrowLeft: () => this.go(this.position - 1),
      ArrowRight: () => this.go(this.position + 1),
      ArrowUp: () => this.setSure(Math.min((this.sure ?? -1) + 1, this.levels.length - 1)),
      ArrowDown: () => this.setSure(this.sure ? this.sure - 1 : null),
    }[event.key];
    if (!chosen && !action) return;
    event.preventDefault();
    event.stopImmediatePropagation(); // Streamlit has keys of its own, such as R for rerun
    if (action) action();
    else if (!event.repeat) this.answer(chosen.label); // a key held down must not answer unseen rows
  }
}

// Practice answers stay in the page, and the first try is the one that counts.
function practiceDesk() {
  const [answers, locked] = [{}, new Set()];
  const give = (answer) => ((answers[answer.row] = answer), locked.add(answer.row));
  return { answers: () => answers, locked, give };
}

export default function ({ data, parentElement }) {
  const desk = (window[data.desk] ??= data.truth ? practiceDesk() : {});
  const root = parentElement.querySelector(".cards");
  desk.stop?.();
  const cards = new Cards(root, data, desk);
  const press = (event) => cards.press(event);
  const resized = new ResizeObserver(() => cards.fitting() !== cards.across && cards.layOut(cards.wanted));
  window.addEventListener("keydown", press, true);
  resized.observe(root);
  root.focus({ preventScroll: true });
  if (desk.answers) cards.go(cards.position); // back from another tab, with its confidence
  desk.draw = () => cards.draw();
  desk.stop = () => {
    window.removeEventListener("keydown", press, true);
    resized.disconnect();
  };
  return desk.stop;
}
