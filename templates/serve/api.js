// Requests to the server. A refusal is thrown as an error with the server's own words.

import { toast } from "./toasts.js";

const BUSY = 429;
const RETRIES = 5;

export const encoded = encodeURIComponent;

// `body` is a form, text, or anything that can be JSON.
export async function send(method, path, { body, headers = {} } = {}, retries = RETRIES) {
  const isJson = body && !(body instanceof FormData) && typeof body !== "string";
  const response = await fetch(path, {
    method,
    body: isJson ? JSON.stringify(body) : body,
    headers: isJson ? { "Content-Type": "application/json", ...headers } : headers,
  }).catch(() => {
    throw new Error("The server does not answer. Is kgzsl serve still running?");
  });
  if (response.status === BUSY && retries > 0) {
    await new Promise((resume) => setTimeout(resume, 1000));
    return send(method, path, { body, headers }, retries - 1);
  }
  if (!response.ok) {
    const { detail } = await response.json().catch(() => ({}));
    throw new Error(detail ?? `The server failed with status ${response.status}.`);
  }
  for (const notice of JSON.parse(response.headers.get("Kgzsl-Notices") ?? "[]")) toast(notice);
  return response;
}

export async function request(method, path, body) {
  const response = await send(method, path, { body });
  return response.status === 204 ? null : response.json();
}

export const get = (path, query = {}) => request("GET", `${path}?${new URLSearchParams(query)}`);
