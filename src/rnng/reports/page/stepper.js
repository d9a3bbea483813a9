// One sentence's controls, and all that changes with its step.

const ABOVE_THE_TREE = 170; // pixels of a window that a fitted tree leaves, as in report.css

function chip(item, words) {
  const look = item.word ? "" : item.open ? "open" : "phrase";
  const made = write(element("li", look), summarise(item, words));
  if (item.word) made.dataset.word = item.start;
  return made;
}

function keyEntry([look, text]) {
  const made = element("li", "", text);
  made.prepend(picture(11, 11, [swatch(look)]));
  return made;
}

// Scroll just enough to show the point `x` with some room around it.
function reveal(box, x) {
  const room = box.clientWidth / 4;
  box.scrollLeft = Math.max(x + room - box.clientWidth, Math.min(box.scrollLeft, x - room));
}

// Fill the article, which has its heading, and return what moves it.
function addStepper(article, report, sentence, number) {
  article.append(document.getElementById("stepper").content.cloneNode(true));
  const part = (selector) => article.querySelector(selector);
  const { words, length } = sentence;
  const actions = actionsTo(sentence, length - 1);
  const stops = stopsOf(actions);
  const slider = part("input");
  slider.max = length;
  slider.setAttribute("aria-label", `Step of sentence ${number}`);

  const drawn = drawSentence(report, sentence, actions);
  const svg = picture(drawn.width, drawn.height, [drawn.drawing]);
  part(".tree").append(setAttributes(svg, { role: "img", "aria-label": "The parse tree" }));
  part(".key").append(...keyOf(report, sentence).map(keyEntry));
  for (const text of article.querySelectorAll(".machine ol, .tree")) text.lang = report.language;

  function show(step) {
    const position = stops.findLastIndex((stop) => stop <= step);
    const read = Math.min(position + 1, words.length);
    const name = step ? actionName(actions[step - 1], words[read - 1], report.generative) : "start";
    const hasBars = sentence.beams && stops.includes(step);
    const bars = hasBars ? describeWord(report, sentence, position) : "";
    slider.value = step;
    slider.setAttribute("aria-valuetext", `${step} of ${length}: ${name}. ${bars}`);
    part(".count").textContent = `${step} / ${length}`;
    part(".action").textContent = name;
    article.querySelectorAll("h2 [data-word]").forEach((word, n) => {
      word.classList.toggle("now", n === position);
      word.classList.toggle("future", n > position);
    });
    const stack = replay(actions.slice(0, step), report.adopts);
    const buffer = words.slice(read).map((_, n) => ({ word: true, start: read + n }));
    part(".stack").replaceChildren(...stack.map((item) => chip(item, words)));
    part(".buffer").replaceChildren(...buffer.map((item) => chip(item, words)));
    drawn.show(step, position);
    if (sentence.beams) {
      const rivals = rivalsAt(report, sentence, position);
      part(".rivals").replaceChildren(...listRivals(rivals, report.language));
    }
    return position;
  }

  function go(wanted) {
    const step = Math.max(0, Math.min(length, wanted));
    // The rivals keep their room, or the page would shrink and the slider slide from the finger.
    part(".rivals").style.minHeight = `${part(".rivals").getBoundingClientRect().height}px`;
    const position = show(step);
    part(".stack").scrollLeft = part(".stack").scrollWidth;
    part(".buffer").scrollLeft = 0;
    reveal(part(".tree"), drawn.centres[position] ?? 0);
    keepPlace({ sentence: number, step, fit: article.matches(".fitted") ? 1 : null });
  }

  function fit(wanted) {
    part(".fit").ariaPressed = article.classList.toggle("fitted", wanted);
  }

  // For a window of a new width.
  function layOut() {
    const fits = drawn.width <= article.clientWidth && drawn.height <= innerHeight - ABOVE_THE_TREE;
    part(".fit").hidden = fits && !article.matches(".fitted");
    part(".rivals").style.minHeight = "";
  }

  function move(direction, byWord) {
    const step = slider.valueAsNumber;
    if (!byWord) go(step + direction);
    else if (direction > 0) go(stops.find((stop) => stop > step) ?? length);
    else go(stops.findLast((stop) => stop < step) ?? 0);
  }

  // The article takes the focus, since the slider would take the keys that scroll the page.
  article.tabIndex = -1;
  const focus = (focusVisible = false) => article.focus({ preventScroll: true, focusVisible });
  const figure = () => drawFigure(report, sentence, slider.valueAsNumber);
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  slider.addEventListener("pointerup", () => focus());
  part(".fit").addEventListener("click", () => {
    fit(!article.matches(".fitted"));
    go(slider.valueAsNumber);
  });
  part(".back").addEventListener("click", (event) => move(-1, event.shiftKey));
  part(".forward").addEventListener("click", (event) => move(1, event.shiftKey));
  for (const button of article.querySelectorAll(".save button")) {
    const name = () => `sentence-${number}-step-${slider.value}`;
    button.addEventListener("click", () => save(figure(), name(), button.value));
  }
  article.addEventListener("click", ({ target }) => {
    const word = target.closest("[data-word]");
    if (!word) return;
    go(stops[word.dataset.word]);
    focus();
  });
  show(length);
  return { article, number, go, move, fit, layOut, focus, figure };
}
