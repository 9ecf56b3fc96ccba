export function finished<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error("IndexedDB failed"));
  });
}

/** Rejects if the database has a later format. */
export function openDatabase(name: string, format: number, stores: string[]): Promise<IDBDatabase> {
  const opening = indexedDB.open(name, format);
  opening.onupgradeneeded = () => {
    for (const store of stores) opening.result.createObjectStore(store);
  };
  return finished(opening);
}
