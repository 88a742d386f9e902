// Users' text only ever enters the page as text or as an input's value, never as markup.

export function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const getElement = (id) => document.getElementById(id);

export const cloneTemplate = (id) => getElement(id).content.firstElementChild.cloneNode(true);

export const formatValue = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function showStatus(message, isError = false) {
  getElement("status").textContent = message;
  getElement("status").classList.toggle("problem", isError);
}

/** Wrap an event handler so that its error is shown in the status line. */
export const reportErrors = (handler) => async (event) => {
  try {
    await handler(event);
  } catch (error) {
    showStatus(error.message, true);
  }
};

export function downloadBlob(blob, name) {
  const link = createElement("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The nodes of a sentence. Each span is `{ start, end, className, title }`, over word indices. */
export function markWords(words, spans) {
  const nodes = [];
  for (let index = 0; index < words.length; ) {
    const span = spans.find(({ start, end }) => start === index && end > start);
    const text = words.slice(index, (index = span?.end ?? index + 1)).join(" ");
    nodes.push(" ", span ? createElement("mark", { className: span.className, title: span.title }, text) : text);
  }
  return nodes.slice(1);
}

/** Little-endian unsigned integers, each given as `[byteCount, value]`. */
export function packIntegers(...fields) {
  return Uint8Array.from(fields.flatMap(([length, value]) => Array.from({ length }, (_, i) => value >>> (8 * i))));
}
