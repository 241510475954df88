// The tokens of whoever is signed in. The access token lives in memory alone. A window of its own
// keeps the refresh token in an HttpOnly cookie; an LMS's frame, which may get no cookie, in memory.

import { Problem, json, send } from "./http.js";
import { recall, remember } from "./storage.js";

export const isFramed = window.top !== window;

const SPARE_MS = 30_000;
let tokens = null;
let renewal = null;

export const hasSignedIn = () => Boolean(tokens) || (!isFramed && recall("signed-in") !== null);

// Tabs share the cookie, so one must not go on showing a person whom another has replaced.
addEventListener(
  "storage",
  ({ key }) => !isFramed && key?.endsWith("signed-in") && location.reload(),
);

export async function callAuth(name, body) {
  return json(await send("POST", `/v1/auth/${name}`, { body, headers: { "X-Adsum-CSRF": "1" } }));
}

/** `method` is "password" or "code". */
export async function signIn(method, body) {
  keep(await callAuth(method, { ...body, cookie: !isFramed }));
  if (!isFramed) remember("signed-in", Date.now());
}

export async function signOut() {
  await callAuth("sign-out", refreshBody());
  keep(null);
}

/** Pass a token that was refused, to get another. */
export async function accessToken(refused) {
  if (!tokens || tokens.access_token === refused || Date.now() > tokens.renewAt) {
    renewal ??= inTurn("renew", renew).finally(() => (renewal = null));
    await renewal;
  }
  return tokens.access_token;
}

/** Runs a task in one tab at a time. A frame shares nothing with other tabs. */
export const inTurn = (name, task) =>
  navigator.locks && !isFramed && navigator.cookieEnabled
    ? navigator.locks.request(name, task)
    : task();

async function renew() {
  if (!hasSignedIn()) throw new Problem("Sign in to go on.", 401);
  try {
    keep(await callAuth("refresh", refreshBody()));
  } catch (error) {
    if (error.status === 401) keep(null);
    throw error;
  }
}

const refreshBody = () => (isFramed ? { refresh_token: tokens?.refresh_token } : {});

function keep(given) {
  tokens = given && { ...given, renewAt: Date.now() + 1000 * given.expires_in - SPARE_MS };
  if (given) return;
  if (!isFramed) remember("signed-in", null);
  dispatchEvent(new Event("signedout"));
}
