// Requests to the server. Every failure is thrown as an Error whose message is fit to show.

import { getElement } from "./common.js";

const UNREACHABLE = "The server cannot be reached. Check that `entendre serve` is running.";

let token = "";

export function setToken(value) {
  if (/[^!-~]/.test(value)) throw new Error("The token is wrong: it must be printable ASCII without spaces.");
  token = value;
}

/** GET a route, or POST it a FormData or a JSON value. */
export async function callApi(route, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const response = await fetch(`v1/${route}`, { method: body ? "POST" : "GET", headers, body }).catch(() => null);
  if (!response) throw new Error(UNREACHABLE);
  if (response.status === 401) {
    getElement("unlock").hidden = false;
    throw new Error(token ? "The token is wrong. Enter the server's token." : "Enter the server's token.");
  }
  const content = await response.json().catch(() => null);
  if (response.ok && content) return content;
  const status = `HTTP ${response.status} ${response.statusText}`.trim();
  throw new Error(content?.error?.message ?? `The server, or a proxy in front of it, returned ${status}.`);
}

export function openStreamSocket() {
  const url = new URL("v1/stream", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  return new WebSocket(url, token ? ["bearer", token] : []);
}
