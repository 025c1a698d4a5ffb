// Posts a button's form, and has Idiomorph change the page in place, so that the keyboard, the scroll and a chosen file
// stay, and Back never sends a form again. The server draws everything. The templates steer this with attributes:
//   data-live     a change here draws the page again
//   data-enter    the verb that Enter presses here
//   data-poll     the page is drawn again every second
//   data-opened   the chosen file has been used
//   data-stores   the button writes on the server; data-confirm asks first
const PATIENCE_MS = 300;
const TIME_OUT_MS = 180_000;
const POLL_MS = 1000;

const addressNow = () => location.pathname + location.search;
const typedNow = () => [...new FormData(work())].filter(([, value]) => typeof value === "string");

let queue = Promise.resolve();
let waiting = 0;
let pointerUp = Promise.resolve();
let addressShown, poll, isRefreshDue;
const pressed = new Set();

function say(tone, ...words) {
  Object.assign(byId("message"), { className: tone }).replaceChildren(...words);
}

// One request at a time, so that no page is drawn from before a field was saved.
function enqueue(job, { stores = false, quiet = false } = {}) {
  document.body.ariaBusy = ++waiting && "true";
  queue = queue.then(async () => {
    const slow = quiet || setTimeout(() => say("waiting", "Waiting for the answer…"), PATIENCE_MS);
    try {
      await job();
      say("");
    } catch ({ words }) {
      const doubt = stores ? " It may have been stored all the same. Look before you send it again." : "";
      say("failed", ...(words ?? [`Bidwright did not answer.${doubt}`]));
    }
    clearTimeout(slow);
    startPolling();
    if (!--waiting) document.body.ariaBusy = null;
  });
  return queue;
}

// Post the form. The answer is a file, which is saved, or a page, which is drawn.
async function exchange({ address = work().action, button, files = [] } = {}) {
  const sent = typedNow();
  const body = files.length ? new FormData() : new URLSearchParams();
  for (const [name, value] of [...sent, ...files.map((file) => ["file", file])]) body.append(name, value);
  if (button) body.append("do", button);
  const reply = await fetchAsPerson(address, { method: "POST", body, headers: { Accept: "text/html" }, signal: AbortSignal.timeout(TIME_OUT_MS) });
  if (reply.status === 401) throw { words: ["Your sign-in had ended, so that was not done. Try it again."] };
  const fileName = reply.headers.get("Content-Disposition")?.split("''")[1];
  if (fileName) {
    element("a", { download: decodeURIComponent(fileName), href: URL.createObjectURL(await reply.blob()) }).click();
    return document.querySelector(".notice.bad") && exchange(); // An earlier refusal no longer holds.
  }
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!page.getElementById("work")) throw { words: page.getElementById("problem") ? [page.getElementById("problem").textContent] : null };
  await pointerUp; // A button that moved under the pointer would lose its click.
  const before = new Map(sent);
  draw(page, typedNow().filter(([name, text]) => before.get(name) !== text));
}

function draw(page, typedSince) {
  const moved = page.getElementById("work").action !== work().action;
  if (moved) history.pushState(null, "", page.getElementById("work").action);
  addressShown = addressNow();
  const active = document.activeElement;
  const { top } = active.getBoundingClientRect();
  const focus = page.querySelector("[autofocus]");
  focus?.removeAttribute("autofocus");
  const focusId = focus?.id;
  const isTyping = !moved && (active === beingEdited || typedSince.some(([name]) => name === active.name));
  // What it shows is kept, so a change that someone else has made meanwhile must not count as seen.
  if (isTyping && active.dataset.kind) page.getElementById(active.id)?.setAttribute("data-seen", active.dataset.seen);
  document.title = page.title;
  Idiomorph.morph(byId("page"), page.getElementById("page"), {
    ignoreActiveValue: isTyping,
    callbacks: { beforeAttributeUpdated: (name, _, change) => moved || !(name === "open" && change === "remove") },
  });
  for (const [name, text] of moved ? [] : typedSince) if (byId(name) && byId(name).value !== text) byId(name).value = text;
  restoreUnsent();
  offerEarlierProjects();
  if ("opened" in work().dataset && byId("file")) byId("file").value = "";
  if (moved) scrollTo(0, 0);
  else if (active.isConnected && active !== document.body && !active.closest(".bar")) scrollBy(0, active.getBoundingClientRect().top - top);
  if (focusId && !isTyping) {
    byId(focusId).focus({ preventScroll: true });
    if (!moved || focusId !== "answer") byId(focusId).scrollIntoView({ block: focusId === "answer" ? "start" : "nearest" });
  }
}

function refresh(options) {
  if (isRefreshDue) return;
  isRefreshDue = true;
  enqueue(() => isRefreshDue && ((isRefreshDue = false), exchange()), options);
}

function startPolling() {
  clearTimeout(poll);
  if (work() && "poll" in work().dataset) poll = setTimeout(() => refresh({ quiet: true }), POLL_MS);
}

function press(button) {
  // A second click on a button that is still waiting is impatience, except where it adds another row.
  if (pressed.has(button) || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  if (button.dataset.verb !== "add") pressed.add(button);
  const files = button.hasAttribute("formenctype") ? [...(byId("file")?.files ?? [])] : [];
  const request = { address: button.getAttribute("formaction") ?? undefined, button: button.value, files };
  const job = async () => {
    await sendUnsent();
    if (unsent.some((entry) => entry.address === work().dataset.savesTo)) throw { words: ["That was not done, because an entry is not saved."] };
    isRefreshDue = false; // It would wipe what the button has to say.
    await exchange(request);
  };
  return enqueue(job, { stores: "stores" in button.dataset }).then(() => pressed.delete(button));
}

async function signOut(form) {
  await enqueue(sendUnsent);
  if (unsent.length && !confirm("Some entries are not saved, and signing out discards them. Sign out?")) return;
  unsent = [];
  showUnsent();
  form.submit();
}

addEventListener("submit", (event) => {
  if (event.target !== work() && !event.target.matches(".sign-out")) return;
  event.preventDefault();
  if (event.target === work()) event.submitter && press(event.submitter);
  else signOut(event.target);
});
addEventListener("change", ({ target }) => target.matches("[data-live]") && refresh());
// Enter presses the button of the part that it is in. Otherwise it saves a project's field, or presses the main button.
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("input:not([type=file]), select[data-kind]")) return;
  const verb = event.target.closest("[data-enter]")?.dataset.enter;
  if (!verb && !work()?.dataset.savesTo) return;
  if (event.target.matches("input")) event.preventDefault();
  if (verb && event.target.matches("input")) work().querySelector(`[data-verb=${verb}]`)?.click();
  else sendSoon(0);
});
// The next page must be drawn from all that was typed on this one.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target], [download], [href^='#'])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || !unsent.some(isDue)) return;
  event.preventDefault();
  const { href } = link;
  enqueue(async () => (await sendUnsent(), location.assign(href)));
});
addEventListener("pointerdown", () => {
  pointerUp = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 1000); // An open drop-down keeps the pointer to itself.
  });
});
// Someone may have changed the project while this tab was out of sight.
addEventListener("visibilitychange", () => work()?.dataset.savesTo && (document.hidden ? sendSoon(0) : refresh({ quiet: true })));
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("popstate", () => addressNow() === addressShown || location.reload());

document.documentElement.classList.add("scripted");
if (work()) {
  history.replaceState(null, "", work().action + location.hash); // so that reloading sends no form again
  recallUnsent();
  restoreUnsent();
  sendSoon(0);
  startPolling();
}
addressShown = addressNow();
