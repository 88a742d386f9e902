// The dialogue state. The server keeps none, so the page passes it with each turn.

import { createElement, formatValue, getElement } from "./common.js";

let state = null;

export function getConversationOptions() {
  if (!getElement("conversation").checked) return {};
  return state ? { dialogue_state: state } : { conversation: true };
}

/** Null starts a new conversation. */
export function setDialogueState(newState) {
  state = newState;
  const createItem = (name, text, className) =>
    createElement("li", { className }, createElement("small", {}, name), " ", createElement("b", {}, text));
  const values = Object.entries({ ...state?.slots, ...state?.other_values });
  getElement("dialogue").hidden = !getElement("conversation").checked;
  getElement("task").textContent = state?.intent ?? "No task yet";
  getElement("dialogue-slots").replaceChildren(
    ...values.map(([name, value]) => createItem(name, formatValue(value), "filled")),
    ...(state?.missing_slots ?? []).map((name) => createItem(name, "?", "missing")),
  );
}
