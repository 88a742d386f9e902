// The card of one command: its meaning or its rejection, its audio, and its editor.

import { cloneTemplate, createElement, formatValue, markWords } from "./common.js";
import { getColourClass, getModel } from "./domain.js";
import { fillEditor } from "./editor.js";
import { containsWord, drawTimeline } from "./timeline.js";

/** `sound` resolves to the entry's decoded audio. `saveEntry` stores the entry after an edit. */
export function createCard(entry, index, sound, saveEntry) {
  const card = cloneTemplate("command");
  const find = (selector) => card.querySelector(selector);
  const result = selectTurn(entry.results[index], entry);
  find(".intent").textContent = getTitle(result);
  card.classList.toggle("rejected", Boolean(result.rejection_reason));
  if (result.intent) find(".confidence").textContent = `${Math.round(100 * result.confidence)}% sure`;
  if ("start" in result) find(".when").textContent = `${result.start.toFixed(1)} to ${result.end.toFixed(1)} s`;
  if ("channel" in result) find(".when").textContent += ` channel ${result.channel}`;
  const damage = (result.damage ?? []).map((span) => `The file is ${span.cause} at ${span.start.toFixed(1)} s.`);
  find(".damage").textContent = damage.join(" ");
  find(".rejection").hidden = !result.rejection_reason;
  find(".asr-text").textContent = result.asr_text;
  find(".reason").textContent = result.rejection_reason ?? "";
  const words = result.words.map((word) => word.text);
  find(".sentence").append(...markWords(words, findSlotSpans(result)));
  find(".sentence").hidden = Boolean(result.rejection_reason);
  result.slots.forEach((slot) => {
    const parts = [createElement("small", {}, slot.name), " ", createElement("b", {}, formatValue(slot.value))];
    const className = `${getColourClass(result.intent, slot.name)} ${slot.start === null ? "" : "timed"}`;
    find(".values").append(createElement("li", { className }, ...parts));
  });
  find(".play").hidden = find(".scroller").hidden = !entry.file;
  if (entry.file) sound.then((decoded) => drawTimeline(card, result, decoded));
  fillEditor(find("details"), entry, index, result, saveEntry);
  return card;
}

/** In a conversation a result holds the whole dialogue state. This keeps only what its own turn states. */
function selectTurn(result, entry) {
  if (!result.dialogue_state) return result;
  const previous = entry.results[entry.results.indexOf(result) - 1]?.dialogue_state ?? entry.options.dialogue_state;
  const isNew = ({ name, value }) => JSON.stringify(previous?.slots[name]) !== JSON.stringify(value);
  const isInTurn = (slot) => result.words.some((word) => word.start === null || containsWord(slot, word));
  const slots = result.slots.filter((slot) => (slot.heard ? isInTurn(slot) : isNew(slot)));
  return { ...result, slots, intent: result.intent === previous?.intent ? null : result.intent };
}

function getTitle(result) {
  if (result.intent) return result.intent;
  if (result.rejection_reason) return "Rejected";
  if (!result.words.length) return "No speech";
  return getModel()?.intents.length ? "Answer" : "Transcript";
}

/** Typed text has no times, so there a slot is found by its words. */
function findSlotSpans({ intent, words, slots }) {
  const usedIndices = new Set();
  return slots.map((slot) => {
    const heard = slot.heard.toLowerCase().split(" ");
    const startsSlot = (_, i) => !usedIndices.has(i) && heard.every((text, j) => words[i + j]?.text === text);
    const isInside = (word) => containsWord(slot, word);
    const start = words.findIndex(slot.start === null ? startsSlot : isInside);
    usedIndices.add(start);
    const end = slot.start === null ? start + heard.length : words.findLastIndex(isInside) + 1;
    return { start, end, className: getColourClass(intent, slot.name), title: slot.name };
  });
}
