// What the browser keeps. An entry is the draft as the server last wrote it, and what has been typed since.
// A project's key is a word, and it stays until it is removed. Any other form is kept under its address, for this tab.
const ROOT = document.documentElement.dataset.root;

const shelf = {
  prefix: `bidwright${ROOT}:`,
  unkept: new Map(), // entries for which the browser had no room

  storage: (key) => (key.startsWith("/") ? sessionStorage : localStorage),

  read(key) {
    try {
      return this.unkept.get(key) ?? JSON.parse(this.storage(key).getItem(this.prefix + key));
    } catch {
      return null;
    }
  },

  write(key, entry) {
    try {
      this.storage(key).setItem(this.prefix + key, JSON.stringify(entry));
      this.unkept.delete(key);
    } catch {
      this.unkept.set(key, entry);
    }
  },

  remove(key) {
    this.storage(key).removeItem(this.prefix + key);
  },

  keysIn: (storage) => Object.keys(storage).filter((name) => name.startsWith(shelf.prefix)).map((name) => name.slice(shelf.prefix.length)),

  // The latest first.
  projects() {
    return this.keysIn(localStorage).map((key) => ({ key, ...this.read(key) })).sort((a, b) => b.changed - a.changed);
  },

  // Each tab has a project of its own open. A new tab continues the latest.
  get open() {
    try {
      return this.read("/open") ?? this.projects()[0]?.key;
    } catch {
      return undefined;
    }
  },

  set open(key) {
    this.write("/open", key);
  },

  clear() {
    for (const key of [...this.keysIn(localStorage), ...this.keysIn(sessionStorage)]) this.remove(key);
  },
};
