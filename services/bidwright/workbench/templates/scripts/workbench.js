// Every page works without this. With it, work is kept as it is typed, and a button changes the page in place, so
// that Back and reloading never send a form again. The server draws everything: this script knows no field.
// The templates steer it with these attributes:
//   data-keep             the key under which the form is kept
//   data-live             a change here draws the page again
//   data-aside            a change here leaves the answer as it is
//   data-instead-of-file  typing here puts a chosen file aside; data-opened, on the form, says that it has been used
//   data-enter            the verb that Enter presses here
//   data-poll             the page is drawn again every second
//   data-stores           the button writes on the server; data-confirm asks first
const SHOW = document.documentElement.dataset.show; // the button that does nothing but show the page
const PATIENCE_MS = 300;
const TIME_OUT_MS = 180_000;
const POLL_MS = 1000;

const byId = (id) => document.getElementById(id);
const work = () => byId("work");
const addressNow = () => location.pathname + location.search;
const isProject = (key) => key && !key.startsWith("/");
// A form that is not kept has only what its controls hold.
const entryOf = (key) => (key && shelf.read(key)) || { draft: work().elements.draft.value, typed: key ? {} : controlsOf(work()) };
const controlsOf = (form) => Object.fromEntries([...new FormData(form)].filter(([name]) => name !== "file"));

let queue = Promise.resolve();
let pointerUp = Promise.resolve();
let onScreen; // the entry that this tab last drew or typed into, as text
let addressShown;
let poll;
const pressed = new Set();

function say(text, tone = "") {
  Object.assign(byId("message"), { textContent: text, className: tone });
}

function keep(form, entry, edited) {
  const key = form.dataset.keep;
  if (!key) return;
  const name = form.querySelector(".project input")?.value.trim();
  shelf.write(key, { ...entry, name, page: form.action, changed: (!edited && shelf.read(key)?.changed) || Date.now() });
  if (isProject(key)) shelf.open = key;
  onScreen = JSON.stringify(shelf.read(key));
  document.documentElement.classList.toggle("unkept", shelf.unkept.has(key));
}

// Send an entry and a button's value. The answer is a file, which is saved, or a page.
async function send(address, entry, press, files = []) {
  const fields = new URLSearchParams({ ...entry.typed, draft: entry.draft, do: press });
  const body = files.length ? new FormData() : fields;
  if (files.length) for (const [name, value] of [...fields, ...files.map((file) => ["file", file])]) body.append(name, value);
  const reply = await fetch(address, { method: "POST", body, headers: { Accept: "text/html" }, signal: AbortSignal.timeout(TIME_OUT_MS) });
  if (reply.status === 401) return new Promise(() => location.reload()); // to sign in, and come back here
  const fileName = reply.headers.get("Content-Disposition")?.split("''")[1];
  if (fileName) {
    const link = Object.assign(document.createElement("a"), { download: decodeURIComponent(fileName), href: URL.createObjectURL(await reply.blob()) });
    return link.click();
  }
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (page.getElementById("work")) return page;
  throw Object.assign(new Error(), { problem: page.getElementById("problem")?.textContent });
}

async function exchange({ address = work().action, key = work().dataset.keep, press = SHOW, files } = {}) {
  const sent = entryOf(key);
  // After a download the page is drawn again, so that it says what the file says.
  const page = (await send(address, sent, press, files)) ?? (await send(address, sent, (press = SHOW)));
  await pointerUp; // A button that moved under the pointer would lose its click.
  const form = page.getElementById("work");
  const since = Object.entries(key && form.dataset.keep === key ? entryOf(key).typed : {}).filter(([name, text]) => sent.typed[name] !== text);
  const moved = form.action !== work().action;
  if (moved) history.pushState(null, "", form.action);
  addressShown = addressNow();
  draw(page, Object.fromEntries(since), sent.typed, moved);
  keep(work(), { draft: work().elements.draft.value, typed: Object.fromEntries(since) }, press !== SHOW);
}

function draw(page, typedSince, typedBefore, moved) {
  const active = document.activeElement;
  const top = active.getBoundingClientRect().top;
  const focus = page.querySelector("[autofocus]");
  focus?.removeAttribute("autofocus");
  const focusId = focus?.id;
  document.title = page.title;
  Idiomorph.morph(byId("page"), page.getElementById("page"), {
    ignoreActiveValue: active.name in typedSince || active.name in typedBefore,
    callbacks: { beforeAttributeUpdated: (name, _, change) => !(name === "open" && change === "remove") },
  });
  for (const [name, text] of Object.entries(typedSince)) if (byId(name) && byId(name).value !== text) byId(name).value = text;
  if (Object.keys(typedSince).length) markStale();
  if ("opened" in work().dataset && byId("file")) byId("file").value = "";
  if (moved) scrollTo(0, 0);
  else if (active.isConnected && active !== document.body && !active.closest(".bar")) scrollBy(0, active.getBoundingClientRect().top - top);
  if (focusId && !Object.keys(typedSince).length) {
    byId(focusId).focus({ preventScroll: true });
    byId(focusId).scrollIntoView({ block: focusId === "answer" ? "start" : "nearest" });
  }
  startPolling();
}

// One at a time, since each starts from the draft that the one before it left.
function enqueue(job, { stores = false, quiet = false } = {}) {
  queue = queue.then(async () => {
    const slow = quiet || setTimeout(() => say("Waiting for the answer…", "waiting"), PATIENCE_MS);
    document.body.ariaBusy = "true";
    try {
      await job();
      say("");
    } catch ({ problem }) {
      const doubt = stores ? " It may have been stored all the same. Look before you send it again." : "";
      say(`${problem ?? `Bidwright did not answer.${doubt}`} Your entries are kept in this browser.`, "failed");
      startPolling();
    } finally {
      clearTimeout(slow);
      document.body.ariaBusy = null;
    }
  });
  return queue;
}

function refresh({ quiet = false } = {}) {
  if (pressed.has(SHOW)) return;
  pressed.add(SHOW);
  enqueue(() => (pressed.delete(SHOW), exchange()), { quiet });
}

function startPolling() {
  clearTimeout(poll);
  if (work() && "poll" in work().dataset) poll = setTimeout(() => refresh({ quiet: true }), POLL_MS);
}

function markStale() {
  const results = document.querySelectorAll(".result");
  if (!results.length || !byId("status") || "live" in work().dataset) return;
  for (const result of results) result.classList.add("stale");
  byId("status").textContent = "The form has changed since this answer.";
}

function noteTyping({ target }) {
  if (target.form !== work() || target.type === "file" || !work()?.dataset.keep) return;
  const entry = entryOf(work().dataset.keep);
  keep(work(), { ...entry, typed: { ...entry.typed, [target.name]: target.value } }, true);
  if (!target.closest("[data-aside]")) markStale();
  if (target.closest("[data-instead-of-file]") && byId("file")) byId("file").value = "";
}

addEventListener("input", noteTyping);
addEventListener("change", ({ target }) => {
  const inLiveForm = target.type !== "file" && target.closest("[data-live]") && !target.closest("[data-aside]");
  if (target.matches("[data-live]") || inLiveForm) refresh();
});
addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (form.matches(".sign-out")) return signOut(event);
  if (form !== work()) return;
  event.preventDefault();
  const press = button.value;
  // A second click on a button that is still waiting is impatience, except where it adds another row.
  if (pressed.has(button) || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  if (button.dataset.verb !== "add") pressed.add(button);
  const address = button.getAttribute("formaction") ?? undefined;
  const files = button.hasAttribute("formenctype") ? [...(byId("file")?.files ?? [])] : [];
  enqueue(() => exchange({ address, press, files }), { stores: "stores" in button.dataset }).then(() => pressed.delete(button));
});
// Enter presses the page's main button, unless the field is in a part that has a button of its own.
addEventListener("keydown", (event) => {
  const own = event.key === "Enter" && !event.isComposing && event.target.matches("input:not([type=file])") && event.target.closest("[data-enter]");
  if (!own) return;
  event.preventDefault();
  work().querySelector(`[data-verb=${own.dataset.enter}]`)?.click();
});
addEventListener("pointerdown", () => {
  pointerUp = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 1000); // An open drop-down keeps the pointer to itself.
  });
});
addEventListener("beforeunload", (event) => {
  if ([...shelf.unkept.keys()].some(isProject)) event.preventDefault();
});

// Another tab may have changed the project, or removed it.
function catchUp() {
  const key = work()?.dataset.keep;
  if (byId("projects")) listProjects();
  if (!isProject(key) || !onScreen) return;
  if (!shelf.read(key)) location.reload();
  else if (document.hasFocus() && JSON.stringify(shelf.read(key)) !== onScreen) refresh();
}
addEventListener("storage", catchUp);
addEventListener("focus", catchUp);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

function start() {
  document.documentElement.classList.add("scripted");
  const address = location.href.replace(/[?&]new$/, "");
  const isNew = address !== location.href;
  history.replaceState(null, "", address); // so that reloading sends no form again
  addressShown = addressNow();
  if (byId("projects")) listProjects();
  startPolling();
  const own = work()?.dataset.keep;
  if (isNew && own) isProject(own) ? (shelf.open = own) : shelf.remove(own);
  const key = isProject(own) ? shelf.open : own;
  if (!key || !shelf.read(key)) return;
  document.documentElement.classList.add("restoring");
  enqueue(() => exchange({ key })).then(() => document.documentElement.classList.remove("restoring"));
}

// Back and Forward between addresses that a button turned to.
addEventListener("popstate", () => addressNow() === addressShown || location.reload());
start();
