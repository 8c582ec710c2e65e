// Draws one feature of a row over each class's training rows. Users' text is only ever added as text.

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function button(className, action, ...children) {
  return Object.assign(make("button", className, ...children), { onclick: action });
}

// Six digits, but never fewer than the whole number has.
const spell = (value, digits = 6) =>
  typeof value === "number"
    ? String(Math.abs(value) >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)))
    : value || "missing";

// A feature's lanes, one for each class. `show` puts a row's value on them.
function panel(feature, classes) {
  const value = make("strong", "value");
  const name = Object.assign(make("span", "name", feature.name), { title: feature.name });
  const lanes = classes.map((each, index) => {
    const lane = make("div", "lane");
    lane.style.color = each.colour;
    lane.dataset.label = index;
    return lane;
  });
  const plot = make("div", "plot", ...lanes);
  const axis = make("div", "axis");
  const draw = (feature.ranges ? rangeLanes : shareLanes)(feature, classes, lanes, plot, axis);
  const show = (current) => {
    value.textContent = value.title = spell(current);
    draw(current);
  };
  return { element: make("div", "panel", make("div", "head", name, value), plot, axis), show };
}

function bar(className, from, to) {
  const element = make("div", className);
  Object.assign(element.style, { left: `${from}%`, width: `${to - from}%` });
  return element;
}

function rangeLanes({ ranges }, classes, lanes, plot, axis) {
  const known = ranges.flat().filter((edge) => edge !== null);
  if (!known.length) return () => {};
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const marker = plot.appendChild(make("div", "marker"));
  return (value) => {
    // The scale stretches to take in the value, until the classes would shrink to a third of it.
    const reach = 2 * (most - least) || Infinity;
    const near = Math.min(most + reach, Math.max(least - reach, value ?? least));
    const [low, high] = [Math.min(least, near), Math.max(most, near)];
    const place = (at) => (high > low ? 3 + (94 * (at - low)) / (high - low) : 50);
    axis.replaceChildren(make("span", "", spell(low, 3)), make("span", "", spell(high, 3)));
    marker.hidden = value === null;
    marker.style.left = `${place(near)}%`;
    marker.classList.toggle("beyond", near !== value);
    ranges.forEach(([p5, p25, p50, p75, p95], index) => {
      if (p5 === null) return;
      const lane = lanes[index];
      lane.replaceChildren(bar("whisker", place(p5), place(p95)), bar("box", place(p25), place(p75)));
      lane.title = `${classes[index].name}: median ${spell(p50, 4)}, 90% from ${spell(p5, 4)} to ${spell(p95, 4)}`;
      lane.classList.toggle("outside", value === null || value < p5 || value > p95);
    });
  };
}

function shareLanes({ shares }, classes, lanes, plot, axis) {
  axis.append("share of the class with this value");
  const byValue = new Map(shares);
  return (value) =>
    byValue.get(value).forEach((share, index) => {
      const percent = share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
      lanes[index].replaceChildren(share ? bar("box", 0, 75 * share) : "", make("span", "share", percent));
      lanes[index].title = `${classes[index].name}: ${percent} of its training rows`;
    });
}
