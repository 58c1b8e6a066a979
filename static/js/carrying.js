// Carries a file or a paste to the next page of this tab. It may hold a key, so it is deleted as it is taken.
import { notify } from "./notices.js";

/** @typedef {{ place: string, given: File | string }} Carried */

const NAME = "toolwire-carried";

/**
 * Only IndexedDB can hold a file across a page load.
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} work
 * @returns {Promise<T>}
 */
function withStore(work) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(NAME);
    opening.onupgradeneeded = () => opening.result.createObjectStore(NAME);
    opening.onerror = reject;
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(NAME, "readwrite");
      const request = work(transaction.objectStore(NAME));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
    };
  });
}

/**
 * @param {Carried} carried
 * @param {string} page
 */
export async function carry(carried, page) {
  try {
    await withStore((store) => store.put(carried, NAME));
    sessionStorage.setItem(NAME, new URL(page, location.href).pathname);
    location.assign(page);
  } catch {
    notify(`The browser could not hold on to that. Open ${page} and give it there.`, "error");
  }
}

/** @returns {Promise<Carried | undefined>} */
export async function takeCarried() {
  const destination = sessionStorage.getItem(NAME);
  if (!destination) return undefined;
  sessionStorage.removeItem(NAME);
  const carried = await withStore((store) => {
    const request = store.get(NAME);
    store.clear();
    return request;
  });
  return destination === location.pathname ? carried : undefined;
}
