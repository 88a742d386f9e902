// Downloads of the saved corrections: recordings for `train` and `eval`, and sentences for `build`.

import { downloadBlob, formatCount, showStatus } from "./common.js";
import { createZip } from "./zip.js";

const listDrafts = (entries) =>
  entries.flatMap((entry) => Object.entries(entry.corrections).map(([index, draft]) => ({ entry, index, ...draft })));

export const listRecordings = (entries) => listDrafts(entries).filter(({ entry, row }) => row && entry.file);

/** A line without an intent shows an answer, so it needs a slot. A later correction of a sentence replaces an earlier. */
export function listExampleLines(entries) {
  const lines = new Map();
  for (const { row, text } of listDrafts(entries).filter(({ row }) => row?.text)) {
    const isExample = row.intent || row.slots.some((slot) => slot.heard);
    lines.set(text.trim().toLowerCase(), isExample && `${row.intent ?? ""}\t${row.text}\n`);
  }
  return [...lines.values()].filter(Boolean);
}

export async function downloadRecordings(entries) {
  const members = new Map();
  const lines = listRecordings(entries).map(({ entry, index, row }) => {
    // A directory for each entry lets files of the same name keep that name, also across downloads.
    const audio = `audio/${entry.id}/${entry.file.name.replace(/^\.|[\x00-\x1f<>:"/\\|?*]/g, "_").normalize()}`;
    members.set(audio, entry.file);
    return `${JSON.stringify({ ...row, id: `${entry.id}-${index}`, audio })}\n`;
  });
  members.set("corrections.jsonl", new Blob(lines));
  downloadBlob(await createZip(members), "corrections.zip");
  reportDownload(`${formatCount(lines.length, "utterance")} for \`entendre train\` and \`eval\``, entries);
}

export function downloadExamples(entries) {
  const lines = listExampleLines(entries);
  downloadBlob(new Blob(lines, { type: "text/tab-separated-values" }), "examples.tsv");
  reportDownload(`${formatCount(lines.length, "example")} for \`entendre build\``, entries);
}

function reportDownload(content, entries) {
  const unsavedCount = listDrafts(entries).filter(({ row }) => !row).length;
  const omitted = unsavedCount ? ` Not included: ${formatCount(unsavedCount, "unsaved correction")}.` : "";
  showStatus(`Downloaded ${content}.${omitted}`, unsavedCount > 0);
}
