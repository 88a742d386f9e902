// Everything that was tried, newest first. An entry is one input (a file or a typed sentence) with its results.

import { callApi } from "./api.js";
import { createCard } from "./card.js";
import { cloneTemplate, downloadBlob, getElement, showStatus } from "./common.js";
import { getConversationOptions, setDialogueState } from "./dialogue.js";
import { getModel } from "./domain.js";
import { listExampleLines, listRecordings } from "./export.js";
import { decodeAudio, stopPlayback } from "./sound.js";
import { deleteEntry, loadEntries, storeEntry, storeFile } from "./storage.js";

const sections = new Map(); // by entry
let lastTime = 0;
let requestQueue = Promise.resolve(); // a turn needs the state from the one before it

export const getEntries = () => [...sections.keys()].sort((first, second) => first.time - second.time);

const reportStorageError = (error) =>
  showStatus(`The browser cannot store the history (${error?.name}). Download it before you close the page.`, true);

function saveEntry(entry) {
  if (!sections.has(entry)) return;
  entry.modelName ??= getModel()?.name;
  storeEntry(entry).catch(reportStorageError);
  updateToolbar();
}

function updateToolbar() {
  getElement("toolbar").hidden = !sections.size;
  getElement("download-recordings").disabled = !listRecordings(getEntries()).length;
  getElement("download-examples").disabled = !listExampleLines(getEntries()).length;
}

export async function restoreHistory() {
  const shownIds = new Set(getEntries().map((entry) => entry.id));
  const entries = (await loadEntries(getModel().name).catch(reportStorageError)) ?? [];
  for (const entry of entries.reverse().filter(({ id }) => !shownIds.has(id))) {
    entry.error ??= entry.results ? null : "The page was closed before the server answered.";
    getElement("history").append(createSection(entry));
  }
  updateToolbar();
}

/** `fields` has `file` or `text`. It may have `results` or `error`. */
export function addEntry(fields) {
  lastTime = Math.max(lastTime + 1, Date.now());
  const entry = { id: lastTime.toString(36), time: lastTime, options: {}, corrections: {}, ...fields };
  getElement("history").prepend(createSection(entry));
  if (entry.file) storeFile(entry.id, entry.file).catch(reportStorageError);
  saveEntry(entry);
  return entry;
}

export function removeEntry(entry) {
  stopPlayback();
  sections.get(entry)?.remove();
  sections.delete(entry);
  deleteEntry(entry.id).catch(reportStorageError);
  updateToolbar();
}

export const hasCorrections = (entry) => Object.keys(entry.corrections).length > 0;

/** Ask the server for the entry's results. A failure stays in the entry, with its input. */
export function submitEntry(entry) {
  requestQueue = requestQueue.then(async () => {
    if (!sections.has(entry)) return;
    entry.options = getConversationOptions();
    try {
      entry.results = await requestResults(entry);
      const state = entry.results.at(-1)?.dialogue_state;
      if (state) setDialogueState(state);
      showStatus(entry.file ? `${entry.file.name}: click a slot or a word to hear it.` : "");
    } catch (error) {
      entry.error = error.message;
      showStatus("");
    }
    if (sections.has(entry)) showResults(entry);
    saveEntry(entry);
  });
}

async function requestResults({ file, text, options }) {
  if (!file) {
    const result = await callApi("understand", { text, ...options });
    return [result, ...result.additional_commands];
  }
  const limit = getModel()?.limits.upload_mb;
  if (file.size > limit * 2 ** 20) throw new Error(`The file is larger than the server's limit of ${limit} MB.`);
  const form = new FormData();
  form.append("file", file);
  Object.entries(options).forEach(([name, value]) => form.append(name, JSON.stringify(value)));
  return callApi("utterances", form);
}

function createSection(entry) {
  const section = cloneTemplate("entry");
  const find = (selector) => section.querySelector(selector);
  sections.set(entry, section);
  find(".input").textContent = entry.file?.name ?? `“${entry.text}”`;
  find("time").textContent = new Date(entry.time).toLocaleTimeString([], { timeStyle: "short" });
  find(".download").hidden = !entry.file;
  find(".download").onclick = () => downloadBlob(entry.file, entry.file.name);
  find(".retry").onclick = () => {
    if (entry.results) return submitEntry(addEntry({ file: entry.file, text: entry.text }));
    if (!entry.error) return;
    entry.error = null;
    showResults(entry);
    submitEntry(entry);
  };
  find(".delete").onclick = () => {
    if (hasCorrections(entry) && !confirm("Remove this entry and its corrections?")) return;
    const neighbour = section.nextElementSibling ?? section.previousElementSibling;
    (neighbour?.querySelector(".delete") ?? getElement("text")).focus();
    removeEntry(entry);
  };
  showResults(entry);
  return section;
}

function showResults(entry) {
  const find = (selector) => sections.get(entry).querySelector(selector);
  find(".error").textContent = entry.error ?? "";
  find(".progress").textContent = entry.results?.length || entry.error ? "" : entry.results ? "No speech" : "Working…";
  if (!entry.results) return;
  const sound = entry.file && decodeAudio(entry.file);
  find(".cards").replaceChildren(...entry.results.map((_, i) => createCard(entry, i, sound, () => saveEntry(entry))));
}
