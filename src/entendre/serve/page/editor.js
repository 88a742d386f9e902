// Correcting a result. `entry.corrections[index]` holds the draft, and once it is saved its manifest `row`.

import { callApi } from "./api.js";
import { cloneTemplate, createElement, formatValue } from "./common.js";
import { getSlotNames } from "./domain.js";

export function fillEditor(details, entry, index, result, saveEntry) {
  const find = (selector) => details.querySelector(selector);
  const form = find("form");
  const { intent: intentInput, text: textInput } = form.elements;
  const draft = entry.corrections[index] ?? createDraft(entry, result);
  const valueInputs = new Map(); // by slot
  let version = 0; // of the draft, so that the response to an older one is ignored

  function showState() {
    const state = draft.row ? "Saved" : entry.corrections[index] ? "Not saved" : "";
    Object.assign(find(".saved-state"), { textContent: state, className: `saved-state ${draft.row ? "saved" : ""}` });
  }

  function storeDraft(row) {
    version++;
    entry.corrections[index] = Object.assign(draft, { intent: intentInput.value, text: textInput.value, row });
    showState();
    saveEntry();
  }

  /** The server checks the draft against the domain, and gives each slot that lacks a value its value. */
  async function checkDraft(shouldSave) {
    const checkedVersion = version;
    const slots = draft.slots.map(({ name, heard, value, word_index }) => ({ name, heard, value, word_index }));
    const { start, end, channel } = result;
    try {
      const body = { id: entry.id, start, end, channel, text: draft.text, intent: draft.intent, slots };
      const row = await callApi("manifest-row", body);
      if (checkedVersion !== version) return;
      find(".problem").textContent = "";
      for (const slot of draft.slots.filter((own) => own.value === undefined)) {
        const label = findLabel(row.slots, slot);
        if (label) valueInputs.get(slot).placeholder = formatValue((slot.resolvedValue = label.value));
      }
      if (shouldSave) storeDraft(row);
    } catch (error) {
      if (checkedVersion === version) find(".problem").textContent = error.message;
    }
  }

  function addSlotRow(slot) {
    const tableRow = cloneTemplate("slot-row");
    const [name, heard, value] = tableRow.querySelectorAll("input");
    [name.value, heard.value, value.value] = [slot.name, slot.heard, formatValue(slot.value ?? "")];
    value.placeholder = formatValue(slot.resolvedValue ?? "");
    valueInputs.set(slot, value);
    name.oninput = heard.oninput = () => {
      // The value of the previous words is stale. A slot without words has only its stated value.
      if (heard.value || slot.heard) [slot.value, value.value, value.placeholder] = [undefined, "", ""];
      Object.assign(slot, { name: name.value, heard: heard.value });
    };
    value.oninput = () => (slot.value = parseValue(value.value, slot.resolvedValue));
    tableRow.querySelector(".remove").onclick = () => {
      const neighbour = tableRow.nextElementSibling ?? tableRow.previousElementSibling;
      (neighbour?.querySelector(".remove") ?? find(".add")).focus();
      removeSlot(slot);
      storeDraft();
      checkDraft(false);
    };
    find("tbody").append(tableRow);
    return name;
  }

  function removeSlot(slot) {
    valueInputs.get(slot).closest("tr").remove();
    draft.slots.splice(draft.slots.indexOf(slot), 1);
  }

  /** Make the selected words a slot. It replaces any slot that has some of those words. */
  function markSelection(name) {
    const [start, end, words] = getSelectedWords(textInput);
    if (start === end) {
      find(".problem").textContent = `Select the words of ${name} in the Words field first.`;
    } else {
      draft.slots.filter((slot) => overlapsRange(slot, words, start, end)).forEach(removeSlot);
      draft.slots.push({ name, heard: words.slice(start, end).join(" "), word_index: start });
      addSlotRow(draft.slots.at(-1));
      storeDraft();
      checkDraft(false);
    }
    textInput.focus();
  }

  function showSlotButtons() {
    const createButton = (name) => createElement("button", { type: "button", onclick: () => markSelection(name) }, name);
    find(".markers span").replaceChildren(...getSlotNames(intentInput.value).map(createButton));
  }

  [intentInput.value, textInput.value] = [draft.intent, draft.text];
  draft.slots.forEach(addSlotRow);
  showState();
  details.open = Boolean(entry.corrections[index] && !draft.row);
  details.ontoggle = intentInput.oninput = showSlotButtons;
  find(".add").onclick = () => {
    draft.slots.push({ name: "", heard: "" });
    addSlotRow(draft.slots.at(-1)).focus();
    storeDraft();
  };
  form.oninput = () => storeDraft();
  form.onchange = ({ target }) => target.name === "name" || checkDraft(false);
  form.onsubmit = (event) => {
    event.preventDefault();
    checkDraft(true);
  };
}

function createDraft(entry, result) {
  const text = entry.results.length === 1 && !entry.file ? entry.text : result.text;
  const slots = result.slots.map(({ name, heard, value, start }) => {
    const wordIndex = start === null ? -1 : result.words.findIndex((word) => word.start >= start);
    return { name, heard, value, resolvedValue: value, word_index: wordIndex < 0 ? undefined : wordIndex };
  });
  return { intent: result.intent ?? "", text, slots };
}

const simplifyText = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The row's slots are in spoken order, and their `heard` is spelt as in the text. */
function findLabel(labels, slot) {
  const candidates = labels.filter((label) => simplifyText(label.name) === simplifyText(slot.name));
  return candidates.find((label) => simplifyText(label.heard) === simplifyText(slot.heard)) ?? candidates[0];
}

/** The indices of the first selected word and of the one after the last, and all the words. */
function getSelectedWords({ value, selectionStart, selectionEnd }) {
  const matches = [...value.matchAll(/\S+/g)];
  const start = matches.filter((match) => match.index + match[0].length <= selectionStart).length;
  const end = selectionEnd > selectionStart ? matches.filter((match) => match.index < selectionEnd).length : start;
  return [start, Math.max(start, end), matches.map((match) => match[0])];
}

function overlapsRange(slot, words, start, end) {
  const length = slot.heard.trim().split(/\s+/).length;
  const isMatch = (index) => simplifyText(words.slice(index, index + length).join("")) === simplifyText(slot.heard);
  const getDistance = (index) => Math.abs(index - (slot.word_index ?? 0));
  const [first] = [...words.keys()].filter(isMatch).sort((a, b) => getDistance(a) - getDistance(b));
  return first < end && start < first + length;
}

/** "20" is a number, unless the domain gives this slot text. "007" is not JSON, so it stays text. */
function parseValue(text, resolvedValue) {
  if (!text.trim()) return undefined;
  if (typeof resolvedValue === "string") return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
