// The page: an article for each sentence, and the keys, links and printing that serve them all.

const WIDEST_UPRIGHT = 1100; // pixels. A wider figure is printed on a page turned sideways.

function describeModel({ model, arch, transitions, settings }) {
  const width = settings.beam ?? settings.particles ?? settings.samples ?? "";
  const facts = new Set([model, arch, transitions, `${settings.search} ${width}`]);
  return [...facts].filter(Boolean).join(" · ");
}

function notesOnAbsences(report) {
  const note = (cause) => [element("p", "", `${cause} gives no surprisals or competing parses.`)];
  if (!report.generative) return note("This model is only a parser, so it");
  return report.settings.search === "importance" ? note("Importance sampling") : [];
}

// The sentence as it was typed.
function heading(report, { words, joined, nodes, failure }, number) {
  const pieces = words.map((text, n) => ({
    ...(nodes ? wordPiece(words, n) : { text }),
    joined: joined.includes(n),
  }));
  const [title, text] = [element("h2"), write(element("bdi"), pieces)];
  text.lang = report.language;
  title.append(element("span", "number", number), " ", text);
  if (!words.length && !failure) text.after(element("span", "quiet", "Blank line"));
  return title;
}

// How much of an article is in the window, of as much as could be.
function shareInSight(article) {
  const { top, bottom, height } = article.getBoundingClientRect();
  return (Math.min(bottom, innerHeight) - Math.max(top, 0)) / Math.min(height, innerHeight);
}

// Half of it must show, or else all from its heading to its stack.
function isInSight({ article }) {
  const box = (selector) => article.querySelector(selector).getBoundingClientRect();
  const showsTop = box("h2").top >= 0 && box(".stack").bottom <= innerHeight;
  return showsTop || shareInSight(article) >= 0.5;
}

// The keys go to a sentence in sight: the one with the focus, or else the one that shows the most.
function stepperInUse(steppers) {
  const seen = steppers.filter(isInSight);
  seen.sort((a, b) => shareInSight(b.article) - shareInSight(a.article));
  return seen.find(({ article }) => article.contains(document.activeElement)) ?? seen[0];
}

function stepByKey(event, steppers) {
  const { key, target, shiftKey } = event;
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
  const scrolls = target.matches(".scrolls") && target.scrollWidth > target.clientWidth;
  if (scrolls && !shiftKey) return;
  event.preventDefault();
  const stepper = stepperInUse(steppers);
  if (!stepper) return;
  if (!stepper.article.contains(target)) stepper.focus(true);
  stepper.move(direction, shiftKey);
}

function followLink(steppers) {
  const { sentence, step, fit, theme } = readPlace();
  document.documentElement.dataset.theme = theme ?? "";
  const stepper = steppers.find(({ number }) => number === Number(sentence));
  if (!stepper) return;
  stepper.fit(Boolean(fit));
  stepper.layOut();
  stepper.go(/^\d+$/.test(step) ? Number(step) : Infinity);
  stepper.focus();
  history.scrollRestoration = "manual";
  if (stepper.number === 1) scrollTo(0, 0);
  else stepper.article.scrollIntoView();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme || preferred) === "dark" ? "light" : "dark";
  keepPlace({ theme: dataset.theme });
}

// On paper, a figure stands for each sentence's views, since it can shrink to fit the page.
function printFigures(steppers) {
  const forget = () => document.querySelectorAll(".figure").forEach((figure) => figure.remove());
  addEventListener("afterprint", forget);
  addEventListener("beforeprint", () => {
    forget();
    for (const stepper of steppers) {
      const figure = stepper.figure();
      stepper.article.append(figure);
      stepper.article.classList.toggle("wide", figure.viewBox.baseVal.width > WIDEST_UPRIGHT);
    }
  });
}

// A change of height alone is ignored, since a phone makes one whenever its address bar hides.
function followWidth(steppers) {
  let width;
  function layOut() {
    if (innerWidth !== width) for (const stepper of steppers) stepper.layOut();
    width = innerWidth;
  }
  addEventListener("resize", layOut);
  layOut();
}

function main() {
  const report = JSON.parse(document.getElementById("data").textContent);
  document.getElementById("about").textContent = describeModel(report);
  document.getElementById("notes").append(...notesOnAbsences(report));

  const steppers = [];
  const articles = report.sentences.map((sentence, index) => {
    const article = element("article");
    const { nodes, failure } = sentence;
    article.append(heading(report, sentence, index + 1));
    if (nodes) steppers.push(addStepper(article, report, sentence, index + 1));
    else if (failure) article.append(element("p", "failure", `Not parsed: ${failure}`));
    return article;
  });
  if (!articles.length) articles.push(element("p", "quiet", "The input has no sentences."));
  document.querySelector("main").append(...articles);

  document.getElementById("theme").addEventListener("click", switchTheme);
  document.addEventListener("keydown", (event) => stepByKey(event, steppers));
  addEventListener("hashchange", () => followLink(steppers));
  printFigures(steppers);
  followWidth(steppers);
  followLink(steppers);
}

main();
