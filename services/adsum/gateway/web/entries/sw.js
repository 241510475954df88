// Keeps the app's own files, so that it opens with no connection. It never keeps an API reply.

const CACHE = "$base";
const FILES = $files;
const PATIENCE_MS = 3000;

addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(["/", ...FILES])));
  skipWaiting();
});

addEventListener("activate", (event) => {
  event.waitUntil(dropOldVersions().then(() => clients.claim()));
});

addEventListener("fetch", (event) => {
  const { request } = event;
  const { pathname } = new URL(request.url);
  if (FILES.includes(pathname)) event.respondWith(keptFile(request));
  else if (pathname === "/" && request.destination === "document") event.respondWith(page(request));
});

async function dropOldVersions() {
  for (const name of await caches.keys()) if (name !== CACHE) await caches.delete(name);
}

const kept = (request) => caches.match(request, { cacheName: CACHE, ignoreVary: true });

async function keptFile(request) {
  return (await kept(request)) ?? fetch(request);
}

/** The server's page names the newest files, so it comes first unless the signal is too weak. */
async function page(request) {
  const fresh = fetch(request);
  const timeout = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const reply = await Promise.race([fresh, timeout]).catch(() => null);
  return reply?.ok ? reply : ((await kept("/")) ?? fresh);
}
