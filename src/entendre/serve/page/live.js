// Live speech over the WebSocket. Each result is delivered with a WAV file of its own audio.

import { openStreamSocket } from "./api.js";
import { closeMicrophone, encodeWav, openMicrophone } from "./sound.js";

const MARGIN_S = 0.2;
const MAX_BUFFERED_CHUNKS = 1200; // 2 minutes, which is longer than any utterance

/**
 * Returns a function that ends the stream. The callbacks are `onPartial(text)`, `onResult(result, file)` with times
 * that count from the start of `file`, and `onClose(error, file)` with any speech that an error left unanswered.
 */
export async function startStream(options, { onPartial, onResult, onClose }) {
  const context = new AudioContext();
  let microphone, socket;
  try {
    microphone = await openMicrophone();
    await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    socket = openStreamSocket();
  } catch (error) {
    if (microphone) closeMicrophone(microphone);
    context.close();
    throw error;
  }
  const captureOptions = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
  const capture = new AudioWorkletNode(context, "capture", captureOptions);
  const chunks = [];
  let droppedCount = 0;
  let unansweredStart = null;
  let error = "The connection to the server was lost.";

  /** The buffered audio from `start` to `end`, and the time of its first sample. */
  function extractAudio(start, end) {
    const chunkS = chunks[0].length / context.sampleRate;
    const first = Math.max(Math.floor((start - MARGIN_S) / chunkS) - droppedCount, 0);
    const selected = chunks.slice(first, Math.ceil((end + MARGIN_S) / chunkS) - droppedCount);
    return [encodeWav(selected, context.sampleRate, "live.wav"), (first + droppedCount) * chunkS];
  }

  function stopCapture() {
    capture.port.onmessage = null;
    closeMicrophone(microphone);
  }

  socket.onopen = () => {
    socket.send(JSON.stringify({ type: "start", sample_rate: context.sampleRate, partial_results: true, ...options }));
    context.createMediaStreamSource(microphone).connect(capture);
  };
  capture.port.onmessage = ({ data }) => {
    if (chunks.push(data) > MAX_BUFFERED_CHUNKS && chunks.shift()) droppedCount++;
    socket.send(data);
  };
  socket.onmessage = ({ data }) => {
    const { type, ...event } = JSON.parse(data);
    if (type === "speech_started") unansweredStart ??= event.start;
    if (type === "partial_result") onPartial(event.text);
    if (type === "error") error = event.error.message;
    if (type === "end") error = null;
    if (type === "result") {
      const [file, offset] = extractAudio(event.start, event.end);
      if (unansweredStart < event.end) unansweredStart = null;
      onResult(shiftResult(event, -offset), file);
    }
  };
  socket.onclose = () => {
    stopCapture();
    context.close();
    onClose(error, error && unansweredStart !== null ? extractAudio(unansweredStart, Infinity)[0] : null);
  };
  return () => {
    stopCapture();
    if (socket.readyState === WebSocket.OPEN) return socket.send(JSON.stringify({ type: "end" }));
    error = null;
    socket.close();
  };
}

function shiftResult(result, seconds) {
  const shiftTime = (time) => Math.round(1000 * (time + seconds)) / 1000;
  const shiftItem = (item) =>
    item.start === null ? item : { ...item, start: shiftTime(item.start), end: shiftTime(item.end) };
  const { start, end, ...fields } = result;
  return { ...fields, words: result.words.map(shiftItem), slots: result.slots.map(shiftItem) };
}
