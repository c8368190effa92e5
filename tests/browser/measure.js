// Measures the report in each frame, and replaces this page with the faults found, for check_report.py to read.

const TOLERANCE = 0.5;

// A text's box spans its font's whole line. This share of it, at the top and at the bottom, holds no ink.
const LEADING = 0.1;

function inkOf(text) {
  const { left, right, top, bottom, width, height } = text.getBoundingClientRect();
  const isUpright = text.getScreenCTM().b !== 0;
  const [across, down] = isUpright ? [LEADING * width, 0] : [0, LEADING * height];
  return { left: left + across, right: right - across, top: top + down, bottom: bottom - down };
}

function overlap(a, b) {
  const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
  const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
  return Math.min(across, down) > TOLERANCE;
}

function holds(outer, inner) {
  const margins = [inner.left - outer.left, outer.right - inner.right, inner.top - outer.top, outer.bottom - inner.bottom];
  return Math.min(...margins) > -TOLERANCE;
}

function* drawingFaults(svg) {
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].map((text) => ({ words: text.textContent, ink: inkOf(text) }));
  if (frame.width < 50 || frame.height < 50 || !texts.length || !svg.querySelector("path, image")) yield "is blank";
  for (const [index, { words, ink }] of texts.entries()) {
    if (!holds(frame, ink)) yield `clips "${words}"`;
    for (const other of texts.slice(0, index)) {
      if (overlap(ink, other.ink)) yield `has "${words}" over "${other.words}"`;
    }
  }
}

function* pageFaults(page) {
  if (!page.querySelector("figure > svg")) yield "has no figure";
  if (page.documentElement.scrollWidth > page.documentElement.clientWidth) yield "is wider than the page";
  for (const table of page.querySelectorAll("table")) {
    if (table.offsetWidth > table.parentElement.clientWidth + 1) yield `clips the table "${table.rows[0].innerText}"`;
  }
  for (const figure of page.querySelectorAll("figure[data-file$='.svg']")) {
    const svg = figure.querySelector("svg");
    for (const fault of svg ? drawingFaults(svg) : ["is missing"]) yield `${figure.dataset.file} ${fault}`;
  }
}

addEventListener("load", () => {
  const faults = [...document.querySelectorAll("iframe")].flatMap((frame) =>
    [...pageFaults(frame.contentDocument)].map((fault) => `(${frame.title}) ${fault}`),
  );
  document.body.textContent = `measured:${encodeURIComponent(JSON.stringify(faults))}`;
});
