// The history in IndexedDB. Audio has its own object store, so that an edit does not write it again.

const STORES = ["entries", "files"];

const awaitRequest = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let database;

/** Resolves once the transaction has been committed. */
async function runTransaction(mode, operation) {
  if (!database) {
    const request = indexedDB.open("entendre");
    request.onupgradeneeded = () => STORES.forEach((name) => request.result.createObjectStore(name));
    database = awaitRequest(request);
  }
  const transaction = (await database).transaction(STORES, mode);
  const output = operation(...STORES.map((name) => transaction.objectStore(name)));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(output);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** The entries that were made with the model `modelName`, oldest first. */
export async function loadEntries(modelName) {
  const all = await runTransaction("readonly", (entries) => awaitRequest(entries.getAll()));
  const own = all.filter((entry) => entry.modelName === modelName);
  return runTransaction("readonly", (_, files) =>
    Promise.all(own.map(async (entry) => ({ ...entry, file: await awaitRequest(files.get(entry.id)) }))),
  );
}

export const storeEntry = ({ file, ...entry }) => runTransaction("readwrite", (store) => store.put(entry, entry.id));

/** A chosen file is copied, because the browser holds only a reference to it. */
export async function storeFile(id, file) {
  const copy = new File([await file.arrayBuffer()], file.name, { type: file.type });
  await runTransaction("readwrite", (_, files) => files.put(copy, id));
}

export const deleteEntry = (id) => runTransaction("readwrite", (...stores) => stores.map((store) => store.delete(id)));
