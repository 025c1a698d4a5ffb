// Saves each field of a project as it is typed. Such a control has data-kind, and in data-seen the value that the
// server last had. What the server has not acknowledged stays in this tab, is marked, and is sent again.
const { root: ROOT, who: WHO } = document.documentElement.dataset;
const PAUSE_MS = 1500;
const RETRY_MS = 3000;
const SAVE_TIME_OUT_MS = 20_000;
const STORAGE_KEY = `bidwright-unsent${ROOT} ${WHO}`; // One person's typing is neither shown to the next nor dropped.

const byId = (id) => document.getElementById(id);
const work = () => byId("work");
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

let unsent = []; // each with its address, field, kind, text, seen, label and project, and after a failure, why
let beingEdited; // the control that has been typed in since it took the keyboard
let sendTimer;
let hasSaved = false;

const controlOf = (entry) => (entry.address === work()?.dataset.savesTo ? byId(entry.field) : null);
const isDue = (entry) => !entry.refused;

function recallUnsent() {
  try {
    unsent = JSON.parse(sessionStorage.getItem(STORAGE_KEY)) ?? [];
  } catch {} // A browser may refuse all storage.
}

function showUnsent() {
  try {
    if (unsent.length) sessionStorage.setItem(STORAGE_KEY, JSON.stringify(unsent));
    else sessionStorage.removeItem(STORAGE_KEY);
  } catch {}
  const failed = unsent.filter((entry) => entry.why);
  for (const control of document.querySelectorAll(".unsent")) control.classList.remove("unsent");
  for (const entry of failed) controlOf(entry)?.classList.add("unsent");
  const notices = failed.map(noticeOf);
  if (notices.map((each) => each.textContent).join("") !== byId("unsent").textContent) byId("unsent").replaceChildren(...notices);
  const state = failed.length ? "Not everything is saved." : unsent.length ? "Saving…" : hasSaved && "Saved.";
  if (state && byId("saved") && byId("saved").textContent !== state) byId("saved").textContent = state;
}

function noticeOf(entry) {
  const elsewhere = entry.project && entry.address !== work()?.dataset.savesTo ? ` in “${entry.project}”` : "";
  const notice = element("p", {}, element("strong", {}, `Not saved${elsewhere}: ${entry.label}, “${entry.text}”. `), `${entry.why} `);
  const choice = (words, act) => element("button", { type: "button", onclick: () => (act(), sendSoon(0), refresh()) }, words);
  if (entry.theirs !== undefined) notice.append(choice("Use mine", () => Object.assign(entry, { seen: entry.theirs, refused: false })));
  if (entry.refused) notice.append(choice(entry.theirs === undefined ? "Discard it" : "Keep theirs", () => forget(entry)));
  return notice;
}

function forget(entry) {
  unsent = unsent.filter((each) => each !== entry);
}

function noteTyping(control) {
  let entry = unsent.find((each) => controlOf(each) === control);
  if (!entry) {
    const label = control.ariaLabel ?? control.labels[0].textContent;
    const project = byId("name") && (byId("name").dataset.seen || "Unnamed project");
    unsent.push((entry = { project, address: work().dataset.savesTo, field: control.id, kind: control.dataset.kind, seen: control.dataset.seen, label }));
  }
  Object.assign(entry, { text: control.value, refused: control.validity.badInput, why: entry.refused ? undefined : entry.why });
  const isChoice = control.matches("select");
  beingEdited = isChoice ? undefined : control;
  sendSoon(isChoice ? 0 : PAUSE_MS);
}

// A browser says nothing of a date that is half typed, until the control is left.
function noteLeaving(control) {
  if (control.validity.badInput) {
    noteTyping(control);
    unsent.find((each) => controlOf(each) === control).why = "The date is not complete.";
  }
  if (document.hasFocus()) beingEdited = undefined;
  sendSoon(0);
}

function sendSoon(delay) {
  showUnsent();
  clearTimeout(sendTimer);
  const send = () => unsent.some(isDue) && enqueue(async () => (await sendUnsent()) && refresh({ quiet: true }), { quiet: true });
  if (delay) sendTimer = setTimeout(send, delay);
  else send();
}

function post({ address, field, kind, text, seen }) {
  const body = new URLSearchParams({ field, kind, text, seen });
  return fetchAsPerson(address, { method: "POST", body, headers: { Accept: "application/json" }, keepalive: text.length < 2000, signal: AbortSignal.timeout(SAVE_TIME_OUT_MS) });
}

// Says whether the server could be reached.
async function sendUnsent() {
  for (let entry; (entry = unsent.find(isDue)); showUnsent()) {
    const { text } = entry;
    const reply = await post(entry).catch(() => null);
    const answer = await reply?.json().catch(() => null);
    if (!answer || reply.status >= 500 || [401, 429].includes(reply.status)) {
      const why = `${reply?.status === 401 ? "Your sign-in had ended" : "Bidwright did not answer"}. It will be sent as soon as it can be.`;
      for (const each of unsent.filter(isDue)) Object.assign(each, { why, theirs: undefined });
      sendSoon(RETRY_MS);
      return false;
    }
    Object.assign(entry, { refused: !reply.ok, why: answer.detail, theirs: answer.values?.theirs });
    if (!reply.ok) continue;
    hasSaved = true;
    entry.seen = answer.seen;
    if (controlOf(entry)) controlOf(entry).dataset.seen = answer.seen;
    if (entry.text === text) forget(entry);
  }
  return true;
}

// After the page is drawn, each control shows again what was typed into it and is not saved.
function restoreUnsent() {
  for (const entry of unsent) {
    const control = controlOf(entry);
    if (control && control.value !== entry.text) control.value = entry.text;
  }
  showUnsent();
}

addEventListener("input", ({ target }) => target.dataset.kind && noteTyping(target));
addEventListener("focusout", ({ target }) => target.dataset?.kind && noteLeaving(target));
addEventListener("online", () => sendSoon(0));
addEventListener("pagehide", () => unsent.filter(isDue).forEach((entry) => post(entry).catch(() => {})));
addEventListener("beforeunload", (event) => unsent.some((entry) => entry.why) && event.preventDefault());
