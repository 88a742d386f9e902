// The page's controls: typed text, recordings, live speech, files, the token and the downloads.

import { setToken } from "./api.js";
import { getElement, reportErrors, showStatus } from "./common.js";
import { getConversationOptions, setDialogueState } from "./dialogue.js";
import { loadModel } from "./domain.js";
import { downloadExamples, downloadRecordings } from "./export.js";
import { addEntry, getEntries, hasCorrections, removeEntry, restoreHistory, submitEntry } from "./history.js";
import { startStream } from "./live.js";
import { startRecording, stopPlayback } from "./sound.js";

const PENDING = () => {}; // the stop function while the microphone is being opened or closed
let stopRecording, stopStream;

async function connectToServer() {
  await loadModel();
  if (getElement("unlock").contains(document.activeElement)) getElement("text").focus();
  getElement("unlock").hidden = true;
  showStatus("");
  await restoreHistory();
}

function showActive(id, isActive, idleLabel) {
  getElement(id).textContent = isActive ? "Stop" : idleLabel;
  getElement(id).classList.toggle("recording", isActive);
}

async function toggleRecording() {
  if (stopRecording === PENDING) return;
  const stop = stopRecording;
  stopRecording = PENDING;
  try {
    if (stop) submitEntry(addEntry({ file: await stop() }));
    else stopRecording = await startRecording();
  } finally {
    if (stopRecording === PENDING) stopRecording = null;
    showActive("record", Boolean(stopRecording), "Record");
  }
  showStatus(stopRecording ? "Recording…" : "");
}

function showStreaming(isStreaming) {
  showActive("live", isStreaming, "Speak live");
  Object.assign(getElement("partial"), { hidden: !isStreaming, textContent: "" });
  // The stream has its own copy of the dialogue state, which no other input may change meanwhile.
  getElement("conversation").disabled = getElement("new-conversation").disabled = isStreaming;
  getElement("other-inputs").disabled = isStreaming && getElement("conversation").checked;
}

async function toggleStream() {
  if (stopStream) {
    stopStream();
    stopStream = PENDING;
    return;
  }
  stopStream = PENDING;
  const entries = new Map(); // by result id
  const callbacks = {
    onPartial: (text) => (getElement("partial").textContent = text),
    onResult(result, file) {
      const superseded = entries.get(result.superseded_result_id);
      if (superseded && !hasCorrections(superseded)) removeEntry(superseded);
      const options = superseded?.options ?? getConversationOptions();
      entries.set(result.id, addEntry({ file, options, results: [result] }));
      if (result.dialogue_state) setDialogueState(result.dialogue_state);
      getElement("partial").textContent = "";
    },
    onClose(error, file) {
      stopStream = null;
      showStreaming(false);
      showStatus(error ?? "", Boolean(error));
      if (file) addEntry({ file, error });
    },
  };
  try {
    stopStream = await startStream(getConversationOptions(), callbacks);
  } catch (error) {
    stopStream = null;
    throw error;
  }
  showStreaming(true);
  showStatus("");
}

const submitFiles = (files) => [...files].forEach((file) => submitEntry(addEntry({ file })));

getElement("typing").onsubmit = (event) => {
  event.preventDefault();
  const text = getElement("text").value.trim();
  getElement("text").value = "";
  if (text) submitEntry(addEntry({ text }));
};
getElement("record").onclick = reportErrors(toggleRecording);
getElement("live").onclick = reportErrors(toggleStream);
getElement("choose").onclick = () => getElement("file").click();
getElement("file").onchange = ({ target }) => {
  submitFiles(target.files);
  target.value = ""; // so that choosing the same file again fires `change`
};
getElement("conversation").onchange = getElement("new-conversation").onclick = () => setDialogueState(null);
getElement("download-recordings").onclick = reportErrors(() => downloadRecordings(getEntries()));
getElement("download-examples").onclick = reportErrors(() => downloadExamples(getEntries()));
getElement("clear").onclick = () => {
  if (getEntries().some(hasCorrections) && !confirm("Clear the history and its corrections?")) return;
  getEntries().forEach(removeEntry);
  getElement("text").focus();
};
getElement("unlock").onsubmit = reportErrors(async (event) => {
  event.preventDefault();
  setToken(getElement("token").value.trim());
  await connectToServer();
});
document.onkeydown = ({ key }) => {
  if (key === "Escape") stopPlayback();
};
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  submitFiles(event.dataTransfer.files);
};
reportErrors(connectToServer)();
