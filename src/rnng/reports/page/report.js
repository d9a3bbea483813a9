// The page: an article for each sentence, and the keys that step through them.

function chip(item, words) {
  const look = item.word ? "" : item.open ? "open" : "phrase";
  return element("li", look, summarise(item, words));
}

// Scroll just enough to show the point `x` with some room around it.
function reveal(box, x) {
  const room = box.clientWidth / 4;
  box.scrollLeft = Math.max(x + room - box.clientWidth, Math.min(box.scrollLeft, x - room));
}

// Fill the article. Returns a function that moves it by one action or one word.
function addStepper(article, report, sentence, number) {
  article.append(document.getElementById("stepper").content.cloneNode(true));
  const part = (selector) => article.querySelector(selector);
  const { words, length } = sentence;
  const actions = actionsTo(sentence, length - 1);
  const stops = [...actions.flatMap(({ kind }, n) => (kind === SHIFT ? [n + 1] : [])), length];
  const slider = part("input");
  slider.max = length;
  slider.setAttribute("aria-label", `Step of sentence ${number}`);

  const tree = drawTree(sentence, replay(actions, report.adopts)[0]);
  const columns = sentence.beams && drawColumns(report, sentence, tree.widths, (n) => go(stops[n]));
  part(".figure").append(tree.svg, columns?.row ?? "");
  part(".key").append(...drawKey(report, sentence));
  for (const text of article.querySelectorAll(".machine ol, svg")) {
    text.setAttribute("lang", report.language);
  }

  function show(step) {
    const position = stops.findLastIndex((stop) => stop <= step);
    const read = Math.min(position + 1, words.length);
    const name = step ? actionName(actions[step - 1], words[read - 1], report.generative) : "start";
    slider.value = step;
    slider.setAttribute("aria-valuetext", `${step} of ${length}: ${name}`);
    part(".count").textContent = `${step} / ${length}`;
    part(".action").textContent = name;
    const stack = replay(actions.slice(0, step), report.adopts);
    part(".stack").replaceChildren(...stack.map((item) => chip(item, words)));
    part(".buffer").replaceChildren(...words.slice(read).map((word) => element("li", "", word)));
    tree.show(step);
    columns?.show(position);
    if (columns) part(".rivals").replaceChildren(...drawRivals(report, sentence, position));
    return read;
  }

  function go(step) {
    const read = show(Math.max(0, Math.min(length, step)));
    part(".stack").scrollLeft = part(".stack").scrollWidth;
    reveal(part(".figure"), tree.centres[read - 1] ?? 0);
  }

  function move(direction, byWord) {
    const step = slider.valueAsNumber;
    if (!byWord) go(step + direction);
    else if (direction > 0) go(stops.find((stop) => stop > step) ?? length);
    else go(stops.findLast((stop) => stop < step) ?? 0);
  }

  slider.addEventListener("input", () => go(slider.valueAsNumber));
  part(".back").addEventListener("click", (event) => move(-1, event.shiftKey));
  part(".forward").addEventListener("click", (event) => move(1, event.shiftKey));
  show(length);
  return move;
}

function describeModel({ model, arch, transitions, settings }) {
  const width = settings.beam ?? settings.particles ?? settings.samples ?? "";
  const facts = new Set([model, arch, transitions, `${settings.search} ${width}`]);
  return [...facts].filter(Boolean).join(" · ");
}

function notesOnAbsences(report) {
  const notes = [];
  const need = "Surprisals and competing parses need";
  if (!report.generative) notes.push(`${need} a generative model, such as --arch stack-only.`);
  if (report.settings.search === "importance") notes.push(`${need} --search beam or particles.`);
  if (!report.attention) notes.push("Attention weights need a model of --arch gated-attention.");
  return notes.map((note) => element("p", "", note));
}

// The keys go to the article in view that has the focus, or else to the one that fills most of it.
function articleInUse(articles) {
  const inView = (article) => {
    const { top, bottom } = article.getBoundingClientRect();
    return Math.min(bottom, innerHeight) - Math.max(top, 0);
  };
  const focused = articles.find((article) => article.contains(document.activeElement));
  if (focused && inView(focused) > 0) return focused;
  return articles.reduce((a, b) => (inView(b) > inView(a) ? b : a), articles[0]);
}

function main() {
  const report = JSON.parse(document.getElementById("data").textContent);
  report.tallest = Math.max(1, ...report.sentences.flatMap((one) => one.surprisals ?? []));
  document.getElementById("about").textContent = describeModel(report);
  document.getElementById("notes").append(...notesOnAbsences(report));

  const movers = new Map();
  const articles = report.sentences.map((sentence, index) => {
    const [article, title] = [element("article"), element("h2")];
    const text = element("bdi", "", sentence.words.join(" "));
    text.lang = report.language;
    title.append(element("span", "number", index + 1), " ", text);
    article.append(title);
    const { nodes, failure } = sentence;
    if (nodes) movers.set(article, addStepper(article, report, sentence, index + 1));
    else if (failure) article.append(element("p", "failure", `Not parsed: ${failure}`));
    else title.append(element("span", "quiet", "Blank line"));
    return article;
  });
  if (!articles.length) articles.push(element("p", "quiet", "The input has no sentences."));
  document.querySelector("main").append(...articles);

  document.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || !movers.size || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const article = articleInUse([...movers.keys()]);
    article.querySelector("input").focus({ preventScroll: true });
    movers.get(article)(direction, event.shiftKey);
  });
}

main();
