// Writing a ZIP archive without compression, in the browser, so that a download needs no server.

import { packIntegers } from "./common.js";

const MAX_BYTES = 2 ** 32 - 1;
const UTF8_FLAG = 0x800;
const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

const computeCrc32 = (bytes) => ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 255] ^ (crc >>> 8), ~0);

/** `members` maps each path to its Blob. */
export async function createZip(members) {
  const now = new Date();
  const date = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  const time = (now.getHours() << 11) | (now.getMinutes() << 5);
  const [records, directory] = [[], []];
  let offset = 0;
  for (const [path, blob] of members) {
    const name = new TextEncoder().encode(path);
    const crc = computeCrc32(new Uint8Array(await blob.arrayBuffer()));
    const sizes = [[4, blob.size], [4, blob.size], [2, name.length], [2, 0]];
    const header = packIntegers([2, 20], [2, UTF8_FLAG], [2, 0], [2, time], [2, date], [4, crc], ...sizes);
    records.push("PK\x03\x04", header, name, blob);
    directory.push("PK\x01\x02", packIntegers([2, 20]), header, new Uint8Array(10), packIntegers([4, offset]), name);
    offset += 4 + header.length + name.length + blob.size;
  }
  if (offset > MAX_BYTES) throw new Error("The corrected recordings exceed 4 GB. Remove some from the history.");
  const index = new Blob(directory);
  const end = packIntegers([4, 0], [2, members.size], [2, members.size], [4, index.size], [4, offset], [2, 0]);
  return new Blob([...records, index, "PK\x05\x06", end], { type: "application/zip" });
}
