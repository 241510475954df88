// The REST API, as whoever is signed in.

import { accessToken } from "./credentials.js";
import { h } from "./dom.js";
import { json, send } from "./http.js";

async function request(method, path, { query = {}, ...options } = {}) {
  const url = new URL(path.startsWith("/v1/") ? path : `/v1${path}`, location.origin);
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) url.searchParams.append(name, value);
  }
  const attempt = (token) =>
    send(method, url, { ...options, headers: { Authorization: `Bearer ${token}` } });
  const token = await accessToken();
  try {
    return await attempt(token);
  } catch (error) {
    if (error.status !== 401) throw error;
    return attempt(await accessToken(token));
  }
}

const withBody = (method) => async (path, body) => json(await request(method, path, { body }));

export const get = async (path, query) => json(await request("GET", path, { query }));
export const post = withBody("POST");
export const put = withBody("PUT");
export const patch = withBody("PATCH");
export const del = withBody("DELETE");

/** Every page of a list. */
export async function all(path, query) {
  const items = [];
  let cursor = query?.cursor;
  do {
    const page = await get(path, { limit: 1000, ...query, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

export async function upload(path, files, { method = "POST", fields = {}, ...options } = {}) {
  const body = new FormData();
  for (const file of [files].flat()) body.append("file", file);
  for (const [name, value] of Object.entries(fields)) if (value != null) body.append(name, value);
  return json(await request(method, path, { ...options, body }));
}

export const blob = async (path) => (await request("GET", path)).response;

export async function download(path, query) {
  const reply = await request("GET", path, { query });
  const disposition = reply.getResponseHeader("Content-Disposition") ?? "";
  const [, encoded] = /filename\*=UTF-8''([^;]+)/i.exec(disposition) ?? [];
  const [, plain] = /filename="([^"]+)"/.exec(disposition) ?? [];
  saveFile(
    reply.response,
    encoded ? decodeURIComponent(encoded) : (plain ?? path.split("/").pop()),
  );
}

export function saveFile(content, name) {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
