// The competing parses at one word.

// Give each phrase on these stacks a `shape`, a number that only equal phrases share.
function markShapes(stacks) {
  const numbers = new Map();
  function mark(item) {
    if (!item.children) return `w${item.start}`;
    const key = `${item.label} ${item.children.map(mark).join(" ")}`;
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return (item.shape = numbers.get(key));
  }
  for (const stack of stacks) stack.forEach(mark);
}

// The shapes that several stacks all have. They are written short, so that differences stand out.
function agreedShapes(stacks) {
  markShapes(stacks);
  const [first, ...others] = stacks.map(
    (stack) => new Set(stack.flatMap((item) => nodesOf(item)).map((node) => node.shape)),
  );
  return new Set([...first].filter((n) => others.length && others.every((set) => set.has(n))));
}

function writeItem(item, words, agreed, into) {
  if (item.word) {
    into.append(element("bdi", "", words[item.start]));
  } else if (item.open) {
    into.append(element("b", "open", `(${item.label}`));
  } else if (agreed.has(item.shape)) {
    into.append(element("span", "agreed", summarise(item, words)));
  } else {
    into.append(element("b", "", `(${item.label}`));
    for (const child of item.children) {
      into.append(" ");
      writeItem(child, words, agreed, into);
    }
    into.append(element("b", "", ")"));
  }
}

function rivalRow(sentence, [rank, node, share], stack, agreed) {
  const row = element("li", node < sentence.length ? "wins" : "");
  const [meter, parse] = [element("span", "meter"), element("span", "parse")];
  meter.style.setProperty("--share", share);
  for (const item of stack) {
    writeItem(item, sentence.words, agreed, parse);
    parse.append(" ");
  }
  if (node < sentence.length) parse.append(element("span", "badge", "wins"));
  row.append(element("span", "rank", rank), element("span", "share", percent(share)), meter, parse);
  return row;
}

// `position` is a word's, or that of the end, or -1 before the first word.
function drawRivals(report, sentence, position) {
  const title = element("h3", "", "Competing parses");
  if (position < 0) return [title, element("p", "quiet", "No word has been read yet.")];
  const word = sentence.words[position];
  title.append(word === undefined ? " of the whole sentence" : ` after “${word}”`);

  const { size, shown } = sentence.beams[position];
  const stacks = shown.map(([, node]) => replay(actionsTo(sentence, node), report.adopts));
  const agreed = agreedShapes(stacks);
  const list = element("ol");
  list.lang = report.language;
  list.append(...shown.map((rival, n) => rivalRow(sentence, rival, stacks[n], agreed)));
  if (size === shown.length) return [title, list];
  const rest = shown.reduce((left, [, , share]) => left - share, 1);
  return [title, list, element("p", "quiet", `${size - shown.length} more, with ${percent(rest)}`)];
}
