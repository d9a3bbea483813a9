// The columns under the words: each one's surprisal, and how the beam is shared after it.

const END_COLUMN = 52; // pixels

function surprisalBar(surprisal, tallest) {
  const [made, bar] = [element("span", "surprisal"), element("span", "bar")];
  bar.style.setProperty("--share", surprisal / tallest);
  made.append(element("span", "value", surprisal.toFixed(1)), bar);
  return made;
}

function beamBar(sentence, beam) {
  const made = element("span", "beam");
  for (const [, node, share] of beam.shown) {
    const part = element("span", node < sentence.length ? "wins" : "");
    part.style.setProperty("--share", share);
    made.append(part);
  }
  return made;
}

// There is a column for each word, and then one for the end. `choose` is told of a click.
function drawColumns(report, sentence, widths, choose) {
  const row = element("div", "columns");
  const columns = sentence.surprisals.map((surprisal, n) => {
    const column = element("button", "column");
    const name = sentence.words[n] ?? "End of sentence";
    const caveat = sentence.unknown[n] ? ", as an unknown word" : "";
    column.title = `${name}: ${surprisal.toFixed(2)} ${report.unit}${caveat}`;
    column.setAttribute("aria-label", column.title);
    column.classList.toggle("unknown", Boolean(sentence.unknown[n]));
    column.classList.toggle("end", n === widths.length);
    column.tabIndex = -1; // the arrow keys reach them all
    column.style.width = `${widths[n] ?? END_COLUMN}px`;
    column.append(surprisalBar(surprisal, report.tallest), beamBar(sentence, sentence.beams[n]));
    column.addEventListener("click", () => choose(n));
    return column;
  });
  row.append(...columns);
  const show = (current) =>
    columns.forEach((column, n) => column.setAttribute("aria-current", n === current));
  return { row, show };
}

function drawKey(report, sentence) {
  const entries = [
    [sentence.surprisals, "bar", `Surprisal in ${report.unit}`],
    [sentence.surprisals && sentence.unknown.includes(1), "bar unknown", "of an unknown word"],
    [sentence.beams, "wins", "Probability of the parse that wins in the end"],
    [sentence.beams, "loses", "of its rivals"],
    [sentence.attention, "weight", "Attention on each child"],
  ];
  return entries.filter(([has]) => has).map(([, look, text]) => element("li", look, text));
}
