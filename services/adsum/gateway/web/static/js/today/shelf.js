// Keeps unsent photos in IndexedDB, so that they outlive the tab.

let database;

const finished = (request, event = "onsuccess") =>
  new Promise((resolve, reject) => {
    request[event] = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

async function open() {
  const request = indexedDB.open("adsum", 1);
  request.onupgradeneeded = () => request.result.createObjectStore("outbox", { keyPath: "id" });
  return finished(request);
}

/** Gives null where storage is blocked or full. */
async function use(mode, operation) {
  try {
    const transaction = (await (database ??= open())).transaction("outbox", mode);
    const request = operation(transaction.objectStore("outbox"));
    await finished(transaction, "oncomplete");
    return request.result;
  } catch {
    database = null;
    return null;
  }
}

export const everything = () => use("readonly", (shelf) => shelf.getAll());
export const store = async (item) => (await use("readwrite", (shelf) => shelf.put(item))) !== null;
export const remove = (item) => use("readwrite", (shelf) => shelf.delete(item.id));
