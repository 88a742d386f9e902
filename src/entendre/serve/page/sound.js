// Audio in the browser: decoding, playback, recording and WAV encoding.

import { packIntegers } from "./common.js";

const DECODING_RATE = 24_000;
let outputContext, playingSource;

/** Null for a format that the server reads and the browser does not. */
export async function decodeAudio(file) {
  const context = new OfflineAudioContext(1, 1, DECODING_RATE);
  return file.arrayBuffer().then((bytes) => context.decodeAudioData(bytes)).catch(() => null);
}

/** Stop any other playback, and play from `start` to `end`. `onEnd` is called once, however it ends. */
export function startPlayback(sound, start, end, onEnd) {
  stopPlayback();
  outputContext ??= new AudioContext();
  const source = (playingSource = new AudioBufferSourceNode(outputContext, { buffer: sound }));
  source.onended = () => {
    source.onended = playingSource = null;
    onEnd();
  };
  source.connect(outputContext.destination);
  source.start(0, start, end - start);
}

export function stopPlayback() {
  playingSource?.stop();
  playingSource?.onended();
}

/** The peak in each of `count` equal parts of a time range, scaled so that the highest is 1. */
export function computePeaks(sound, start, end, count) {
  const peaks = new Float32Array(count);
  for (let channel = 0; channel < sound.numberOfChannels; channel++) {
    const samples = sound.getChannelData(channel).subarray(start * DECODING_RATE, end * DECODING_RATE);
    samples.forEach((sample, index) => {
      const part = Math.floor((index * count) / ((end - start) * DECODING_RATE));
      peaks[part] = Math.max(peaks[part], Math.abs(sample));
    });
  }
  const highest = Math.max(...peaks, 0.01);
  return Array.from(peaks, (peak) => peak / highest);
}

export async function openMicrophone() {
  if (!navigator.mediaDevices) throw new Error("Browsers allow the microphone only on localhost or over HTTPS.");
  return navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    throw new Error(`The microphone cannot be opened: ${error.message}`);
  });
}

export const closeMicrophone = (microphone) => microphone.getTracks().forEach((track) => track.stop());

/** Returns a function that stops the recording and resolves to its file. */
export async function startRecording() {
  const microphone = await openMicrophone();
  const recorder = new MediaRecorder(microphone);
  const recorded = new Promise((resolve) => (recorder.ondataavailable = (event) => resolve(event.data)));
  recorder.start();
  return async () => {
    recorder.stop();
    closeMicrophone(microphone);
    const blob = await recorded;
    return new File([blob], `recording.${blob.type.match(/ogg|mp4/) ?? "webm"}`, { type: blob.type });
  };
}

/** `chunks` are Int16Arrays of mono samples. */
export function encodeWav(chunks, sampleRate, name) {
  const size = chunks.reduce((total, chunk) => total + chunk.byteLength, 0);
  const format = packIntegers([4, 16], [2, 1], [2, 1], [4, sampleRate], [4, 2 * sampleRate], [2, 2], [2, 16]);
  const header = ["RIFF", packIntegers([4, 36 + size]), "WAVEfmt ", format, "data", packIntegers([4, size])];
  return new File([...header, ...chunks], name, { type: "audio/wav" });
}
