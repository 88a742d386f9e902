// One spoken result, drawn: slots above the waveform, and words below it.

import { createElement, formatValue } from "./common.js";
import { getColourClass } from "./domain.js";
import { computePeaks, startPlayback, stopPlayback } from "./sound.js";

const MARGIN_S = 0.3;
const MIN_PIXELS_PER_S = 150;
const LABEL_CHARACTER_PIXELS = 9.5;
const MAX_PIXELS_PER_S = 400;
const BARS_PER_S = 60;
const LOW_CONFIDENCE = 0.6;

export const containsWord = (slot, word) => slot.start !== null && slot.start <= word.start && word.end <= slot.end;

/** `sound` is null if the browser cannot decode the audio. */
export function drawTimeline(card, result, sound) {
  const find = (selector) => card.querySelector(selector);
  const [start, end] = getTimeRange(result, sound);
  const toPercent = (seconds) => `${(100 * seconds) / (end - start)}%`;
  const playButton = find(".play");

  function showPlaying(isPlaying) {
    playButton.classList.toggle("playing", isPlaying);
    Object.assign(playButton, { textContent: isPlaying ? "■" : "▶", ariaLabel: isPlaying ? "Stop playback" : "Play" });
  }

  function playRange(from, to) {
    if (!sound) return;
    const frames = { left: [toPercent(from - start), toPercent(to - start)], opacity: [1, 1] };
    const animation = find(".playhead").animate(frames, 1000 * (to - from));
    startPlayback(sound, from, to, () => {
      animation.cancel();
      showPlaying(false);
    });
    showPlaying(true);
  }

  function createSpanButton(item, className, title, ...content) {
    const button = createElement("button", { className, title }, ...content);
    button.onclick = () => playRange(item.start, item.end);
    Object.assign(button.style, { left: toPercent(item.start - start), width: toPercent(item.end - item.start) });
    return button;
  }

  const timedSlots = result.slots.filter((slot) => slot.start !== null);
  find(".timeline").style.minWidth = `${(end - start) * getPixelsPerSecond(timedSlots)}px`;
  playButton.onclick = () => (playButton.matches(".playing") ? stopPlayback() : playRange(start, end));
  playButton.disabled = !sound;
  if (!sound) playButton.title = "This browser cannot play the format.";
  for (const slot of timedSlots) {
    const [value, colour] = [formatValue(slot.value), getColourClass(result.intent, slot.name)];
    const label = [createElement("small", {}, slot.name), createElement("b", {}, value)];
    find(".slots").append(createSpanButton(slot, `slot ${colour}`, `${slot.name}: ${value}`, ...label));
  }
  for (const word of result.words) {
    const colour = getColourClass(result.intent, result.slots.find((slot) => containsWord(slot, word))?.name);
    const className = `word ${colour} ${word.confidence < LOW_CONFIDENCE ? "unsure" : ""}`;
    const title = `${word.text}: ${Math.round(100 * word.confidence)}% sure`;
    find(".words").append(createSpanButton(word, className, title, createElement("span", {}, word.text)));
  }
  staggerWords(find(".words"));
  for (let second = Math.ceil(start); second < end - 0.2; second++) {
    find(".ruler").appendChild(createElement("span", {}, `${second} s`)).style.left = toPercent(second - start);
  }
  const barCount = Math.max(Math.ceil((end - start) * BARS_PER_S), 240);
  if (sound) drawWave(find(".wave"), computePeaks(sound, start, end, barCount));
}

/** The scale at which each slot is as wide as its label. On a narrow screen the timeline scrolls. */
function getPixelsPerSecond(slots) {
  const getLabelWidth = (slot) => LABEL_CHARACTER_PIXELS * Math.max(slot.name.length, formatValue(slot.value).length);
  const scales = slots.map((slot) => getLabelWidth(slot) / (slot.end - slot.start));
  return Math.min(Math.max(MIN_PIXELS_PER_S, ...scales), MAX_PIXELS_PER_S);
}

function getTimeRange({ words, start = 0, end }, sound) {
  const last = end ?? sound?.duration ?? (words.at(-1)?.end ?? 1) + MARGIN_S;
  if (!words.length) return [start, last];
  return [Math.max(words[0].start - MARGIN_S, start), Math.min(words.at(-1).end + MARGIN_S, last)];
}

function drawWave(svg, heights) {
  svg.setAttribute("viewBox", `0 -1.05 ${heights.length} 2.1`);
  const bars = heights.map((peak) => Math.max(peak ** 0.7, 0.015)).map((y, x) => `M${x} ${-y}h.6V${y}h-.6z`);
  svg.firstElementChild.setAttribute("d", bars.join(""));
}

/** A label can be wider than its word's duration, so each takes the first line on which it overlaps no other. */
function staggerWords(lane) {
  new ResizeObserver(() => {
    const lineEnds = [];
    for (const word of lane.children) {
      const { left, right } = word.firstElementChild.getBoundingClientRect();
      const line = [...lineEnds, -Infinity].findIndex((lineEnd) => left >= lineEnd + 4);
      lineEnds[line] = right;
      word.style.setProperty("--line-index", line);
    }
    lane.style.setProperty("--line-count", lineEnds.length);
  }).observe(lane.parentElement.querySelector(".ruler")); // it has the lane's width, and a fixed height
}
