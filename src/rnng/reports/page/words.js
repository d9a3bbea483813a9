// What stands under each word: its surprisal, how the beam is shared after it, and any reanalysis.
// Each part is drawn round x = 0, from y = 0 down.

const BARS = { alone: 26, paired: 21, tallest: 62, surprisal: 86, beam: 44, pill: 18 }; // pixels
const TURN = "M-3-2.5H1.5a2.75 2.75 0 0 1 0 5.5H-1M-1.5-5-4-2.5-1.5 0"; // an arrow that turns back

// The slanting gap in a bar that is cut short.
function cutAcross(width) {
  const x = width / 2 + 1;
  return shape("path", { class: "paper", d: `M${-x} 3L${x} -3v4L${-x} 7z` });
}

function surprisalBar(surprisal, tallest, look, x, width) {
  const height = 1 + BARS.tallest * Math.min(1, surprisal / tallest);
  const y = BARS.surprisal - height;
  return [
    shape("rect", { class: look, x: x - width / 2, y, width, height }),
    ...(surprisal > tallest ? [moved(x, y + 8, [cutAcross(width)])] : []),
    shape("text", { class: "value", x, y: y - 4 }, surprisal.toFixed(1)),
  ];
}

// A backbone's surprisal has the grammar's beside it, and gives none to the end of the sentence.
function surprisalBars(sentence, n) {
  const look = sentence.unknown[n] ? "surprisal unknown" : "surprisal";
  const bar = (values, ...rest) => surprisalBar(values[n], sentence.tallest, ...rest);
  if (!sentence.syntactic) return bar(sentence.surprisals, look, 0, BARS.alone);
  if (n === sentence.words.length) return bar(sentence.syntactic, "syntactic", 0, BARS.paired);
  const x = BARS.paired / 2 + 1;
  return [
    ...bar(sentence.surprisals, look, -x, BARS.paired),
    ...bar(sentence.syntactic, "syntactic", x, BARS.paired),
  ];
}

// The winner's share is at the foot, and its rivals' are above it.
function beamBar(sentence, { shown }) {
  const [x, width] = [-BARS.alone / 2, BARS.alone];
  const bars = [shape("rect", { class: "rest", x, width, height: BARS.beam })];
  const wins = ([, node]) => node < sentence.length;
  let y = BARS.beam;
  for (const rival of [...shown.filter(wins), ...shown.filter((one) => !wins(one))]) {
    const room = Math.min(y, Math.max(wins(rival) ? 1 : 0, rival[2] * BARS.beam));
    const [look, height] = wins(rival) ? ["wins", room] : ["loses", room - 1]; // a gap parts them
    y -= room;
    if (height > 0) bars.push(shape("rect", { class: look, x, y, width, height }));
  }
  return bars;
}

function reanalysisPill(count) {
  const [width, height] = [24 + textWidth(count, 11), BARS.pill];
  return [
    shape("rect", { class: "reanalysis", x: -width / 2, width, height, rx: height / 2 }),
    moved(11 - width / 2, 10, [shape("path", { class: "turn", d: TURN })]),
    shape("text", { class: "taken-back", x: 6, y: 13 }, count),
  ];
}

function drawBars(sentence, n) {
  const [beamTop, count] = [BARS.surprisal + 10, sentence.reanalyses[n]];
  return [
    ...surprisalBars(sentence, n),
    moved(0, beamTop, beamBar(sentence, sentence.beams[n])),
    ...(count ? [moved(0, beamTop + BARS.beam + 7, reanalysisPill(count))] : []),
  ];
}

function heightOfBars(sentence) {
  if (!sentence.beams) return 0;
  return BARS.surprisal + 10 + BARS.beam + (sentence.reanalyses.some(Boolean) ? 7 + BARS.pill : 0);
}

function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

// The bars in words, for a tooltip and a screen reader.
function describeWord(report, sentence, n) {
  const [word, count] = [sentence.words[n], sentence.reanalyses?.[n]];
  if (!sentence.beams) return word;
  const amount = (values) => `${values[n].toFixed(2)} ${report.unit}`;
  const facts = [
    (word !== undefined || !sentence.syntactic) && amount(sentence.surprisals),
    sentence.unknown[n] && "as an unknown word",
    sentence.syntactic && `syntactic surprisal ${amount(sentence.syntactic)}`,
    count && `${counted(count, "action")} taken back`,
  ];
  return `${word ?? "End of sentence"}: ${facts.filter(Boolean).join(", ")}`;
}

// What each colour means, as pairs of a look and a text.
function keyOf(report, sentence) {
  const whose = report.backbone ? ` under ${report.backbone.split("/").at(-1)}` : "";
  const entries = [
    [sentence.beams, "surprisal", `Surprisal${whose}, in ${report.unit}`],
    [sentence.unknown?.includes(1), "surprisal unknown", "Surprisal of an unknown word"],
    [sentence.syntactic, "syntactic", "Syntactic surprisal under the grammar"],
    [sentence.beams, "wins", "Probability of the parse that wins in the end"],
    [sentence.beams, "loses", "Its rivals"],
    [sentence.reanalyses?.some(Boolean), "reanalysis", "Reanalysis: actions taken back"],
    [sentence.attention, "attention", "Attention on each child"],
  ];
  return entries.filter(([has]) => has).map(([, ...entry]) => entry);
}

function swatch(look) {
  return shape("rect", { class: look, x: 1, y: 1, width: 9, height: 9, rx: 2 });
}
