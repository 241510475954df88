// One HTTP request. XMLHttpRequest, because `fetch` does not report an upload's progress.

/** Something to tell the user, as opposed to a fault in the app. Status 0: no reply came. */
export class Problem extends Error {
  constructor(detail, status = 400, document = {}) {
    super(detail);
    Object.assign(this, { status, document });
  }

  /** The same request may succeed later. */
  get isPassing() {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
  }
}

const SILENCE_MS = 120_000;
// The API tells a script which parameter to send. The app offers a control for it instead.
const QUERY_HINT = /,? (as in|with) \?\w+=[\w=&]*/g;
const unreachable = () => new Problem("Adsum cannot be reached. Check your connection.", 0);

/** Gives the finished request, whose `response` is a Blob. */
export async function send(method, url, { body, headers = {}, onProgress } = {}) {
  if (!navigator.onLine) throw unreachable();
  const request = new XMLHttpRequest();
  request.open(method, url);
  request.responseType = "blob";
  const isJson = body !== undefined && !(body instanceof FormData);
  if (isJson) request.setRequestHeader("Content-Type", "application/json");
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);

  // A weak signal can leave a request hanging for ever, and the queue of uploads behind it.
  let watchdog;
  const stillAlive = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => request.abort(), SILENCE_MS);
  };
  request.onprogress = stillAlive;
  request.upload.onprogress = (event) => {
    stillAlive();
    onProgress?.(event.loaded / event.total);
  };
  stillAlive();
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(isJson ? JSON.stringify(body) : body);
  });
  clearTimeout(watchdog);

  if (request.status === 0) throw unreachable();
  if (request.status < 400) return request;
  const problem = (await json(request)) ?? {};
  const detail = problem.detail ?? `The server answered ${request.status}. Try again shortly.`;
  throw new Problem(detail.replace(QUERY_HINT, ""), request.status, problem);
}

export async function json(request) {
  const type = request.getResponseHeader("Content-Type") ?? "";
  const text = type.includes("json") && (await request.response.text());
  return text ? JSON.parse(text) : null;
}
