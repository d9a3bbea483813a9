// Saving a figure as a file that needs nothing of the page.

const PNG = { scale: 3, longest: 16000, pixels: 16e6 }; // within every browser's largest canvas

// The styles that a figure uses, each with the value that needs no saying.
const STYLES = {
  fill: null,
  "fill-opacity": "1",
  stroke: "none",
  "stroke-opacity": "1",
  "stroke-width": "1px",
  "stroke-dasharray": "none",
  "stroke-linecap": "butt",
  "stroke-linejoin": "miter",
  "paint-order": "normal",
  "font-family": null,
  "font-size": null,
  "font-style": "normal",
  "font-weight": "400",
  "text-anchor": "start",
};

// The attributes that give a shape the look that the style sheet gives it.
function ownStyles(made) {
  const style = getComputedStyle(made);
  const outer = made.ownerSVGElement && getComputedStyle(made.parentNode);
  const own = made.tagName === "tspan" ? { "unicode-bidi": style.unicodeBidi } : {};
  for (const [name, initial] of Object.entries(STYLES)) {
    const value = style.getPropertyValue(name);
    const inherited = outer ? outer.getPropertyValue(name) : initial;
    if (value !== inherited) own[name] = value.replaceAll("px", "");
  }
  return own;
}

function isUnseen(made) {
  const { fill, stroke, visibility } = getComputedStyle(made);
  const isBlank = fill === "none" && stroke === "none";
  return made.tagName === "title" || visibility === "hidden" || isBlank;
}

// Plain SVG, with attributes for styles, since many programs read little CSS.
function standAlone(figure) {
  document.body.append(figure);
  for (const made of [...figure.querySelectorAll("*")].filter(isUnseen)) made.remove();
  const styled = [figure, ...figure.querySelectorAll("*")].map((made) => [made, ownStyles(made)]);
  figure.remove();
  for (const [made, styles] of styled) {
    setAttributes(made, styles);
    for (const name of ["class", "data-word"]) made.removeAttribute(name);
  }
  figure.setAttribute("xml:space", "preserve"); // or Inkscape drops the spaces between tspans
  const markup = new XMLSerializer().serializeToString(figure);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${markup}\n`;
}

async function asPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(
    PNG.scale,
    PNG.longest / Math.max(width, height),
    Math.sqrt(PNG.pixels / (width * height)),
  );
  const canvas = element("canvas");
  [canvas.width, canvas.height] = [width * scale, height * scale];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

async function save(figure, name, format) {
  const svg = standAlone(figure);
  const file = format === "png" ? await asPng(svg) : new Blob([svg], { type: "image/svg+xml" });
  const link = element("a");
  link.href = URL.createObjectURL(file);
  link.download = `${name}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
