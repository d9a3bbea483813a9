// Making elements. Text enters the page only here and through textContent, so it is never markup.

function element(tag, className = "", text = "") {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.textContent = text;
  return made;
}

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `600 14px ${getComputedStyle(document.body).fontFamily}`;

function textWidth(text) {
  return ruler.measureText(text).width;
}

function percent(share) {
  if (share < 0.0001) return "<0.01%";
  return `${(100 * share).toFixed(share < 0.001 ? 2 : 1)}%`;
}
