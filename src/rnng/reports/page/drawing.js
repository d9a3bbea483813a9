// The tree and the bars under its words, as one drawing.

const COLUMN = { narrowest: 40, end: 52, foot: 8 }; // pixels

// `show` takes a step, and the position of the last word that is read by then.
function drawSentence(report, sentence, actions) {
  const narrowest = Math.max(COLUMN.narrowest, sentence.syntactic ? 2 * BARS.paired + 2 : 0);
  const tree = drawTree(sentence, replay(actions, report.adopts)[0], narrowest);
  const widths = [...tree.widths, ...(sentence.beams ? [COLUMN.end] : [])];
  const width = widths.reduce((sum, one) => sum + one);
  const height = tree.height + heightOfBars(sentence) + COLUMN.foot;
  const centres = [...tree.centres, width - COLUMN.end / 2];

  const columns = widths.map((width, n) => {
    const [x, y] = [centres[n] - width / 2, tree.floor + 1];
    const parts = [
      shape("title", {}, describeWord(report, sentence, n)),
      shape("rect", { class: "backdrop", x, y, width, height: height - y, rx: 6 }),
    ];
    if (sentence.beams) parts.push(moved(centres[n], tree.height, drawBars(sentence, n)));
    if (n === sentence.words.length) {
      parts.push(shape("text", { class: "end", x: centres[n], y: tree.height }, "end"));
    }
    return group({ class: "column", "data-word": n }, parts);
  });

  function show(step, position) {
    tree.show(step);
    columns.forEach((column, n) => column.classList.toggle("now", n === position));
  }
  const drawing = group({ class: "centred" }, [...columns, ...tree.shapes]);
  return { drawing, width, height, centres, show };
}
