// The served model: what can be said to it, and the state of its rebuilds under `--watch`.

import { callApi } from "./api.js";
import { createElement, formatCount, getElement, markWords } from "./common.js";

const POLL_INTERVAL_MS = 1000;
const COLOUR_COUNT = 6;
const WILDCARD = "…";
let model, pollTimer;

export const getModel = () => model;

/** The slots of `intent`, or all slots if the model has no such intent. */
export function getSlotNames(intent) {
  return Object.hasOwn(model?.intent_slots ?? {}, intent) ? model.intent_slots[intent] : (model?.slots ?? []);
}

/** A slot has one colour in all the cards and examples of an intent. Without a slot `name` there is none. */
export function getColourClass(intent, name) {
  return name ? `colour-${[...getSlotNames(intent), name].indexOf(name) % COLOUR_COUNT}` : "";
}

export async function loadModel() {
  const described = await callApi("model");
  if (!model || JSON.stringify(omitStatus(described)) !== JSON.stringify(omitStatus(model))) {
    const intents = await callApi("domain");
    const isFirstLoad = !model;
    model = described;
    showIntents(intents, isFirstLoad);
    const kind = described.intents.length ? formatCount(described.intents.length, "intent") : "open vocabulary";
    const createOptions = (values) => values.map((value) => createElement("option", { value }));
    getElement("model").textContent = `${described.name} · ${described.language} · ${kind}`;
    getElement("intents").replaceChildren(...createOptions(described.intents));
    getElement("slot-names").replaceChildren(...createOptions(described.slots));
    getElement("domain").hidden = getElement("conversation-option").hidden = !described.intents.length;
  }
  model = described;
  showWatchStatus(model.watch);
  schedulePoll();
}

const omitStatus = (description) => ({ ...description, watch: description.watch?.revision });

function schedulePoll() {
  clearTimeout(pollTimer);
  if (!model.watch) return;
  pollTimer = setTimeout(async () => {
    await loadModel().catch((error) => (getElement("watch").textContent = error.message));
    schedulePoll();
  }, POLL_INTERVAL_MS);
}

function showWatchStatus(watch) {
  const state = watch?.building ? "Building the domain…" : `Following the domain's files: revision ${watch?.revision}`;
  const error = watch?.error ? `${watch.error}\nThe last good model is still running.` : "";
  for (const [id, text] of [["watch", watch ? state : ""], ["build-error", error]]) {
    if (getElement(id).textContent !== text) getElement(id).textContent = text; // a screen reader announces each write
  }
}

function showIntents(intents, isFirstLoad) {
  const list = getElement("intent-list");
  const openNames = new Set(Array.from(list.querySelectorAll("[open] > summary"), (summary) => summary.textContent));
  if (isFirstLoad) intents.slice(0, 2).forEach(({ name }) => openNames.add(name));
  list.replaceChildren(...intents.map((intent) => createIntentSection(intent, openNames.has(intent.name))));
}

function createIntentSection({ name, slots, examples }, open) {
  const getColour = (slotName) => getColourClass(name, slotName);
  const sentences = examples.map(({ words, slots: spans }) => {
    const marks = spans.map((span) => ({ ...span, className: getColour(span.name), title: span.name }));
    const properties = { className: "example", dir: "auto", onclick: () => insertExample(words.join(" ")) };
    return createElement("button", properties, ...markWords(words, marks));
  });
  const definitions = Object.entries(slots).flatMap(([slotName, phrases]) => [
    createElement("dt", { className: getColour(slotName) }, slotName),
    createElement("dd", { dir: "auto" }, phrases.join().includes(WILDCARD) ? "any words" : phrases.join(", ")),
  ]);
  const content = [createElement("summary", {}, name), ...sentences, createElement("dl", {}, ...definitions)];
  return createElement("details", { open }, ...content);
}

/** Put the sentence in the text field, with any wildcard selected so that typing replaces it. */
function insertExample(text) {
  const input = Object.assign(getElement("text"), { value: text });
  input.focus();
  if (text.includes(WILDCARD)) input.setSelectionRange(text.indexOf(WILDCARD), text.lastIndexOf(WILDCARD) + 1);
}
