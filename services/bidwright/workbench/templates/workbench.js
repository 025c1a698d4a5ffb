// Every page works without this. It keeps an answer in step with its form, and warns before unsaved work is lost.
const form = document.querySelector("form[data-work]");
const statusLine = document.getElementById("status");
const canSave = form?.querySelector("[data-verb=save]");
let unsaved = canSave && "edited" in form.dataset;
let submitting = false;
let asking;

async function assessAgain() {
  asking?.abort();
  asking = new AbortController();
  const fields = new FormData(form, document.getElementById("enter"));
  const reply = await fetch(form.action, { method: "POST", body: new URLSearchParams(fields), signal: asking.signal });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const top = document.activeElement.getBoundingClientRect().top;
  for (const id of ["answer", "status"]) document.getElementById(id).replaceChildren(...page.getElementById(id).childNodes);
  scrollBy(0, document.activeElement.getBoundingClientRect().top - top);
}

function markStale() {
  document.querySelector(".result")?.classList.add("stale");
  statusLine.textContent = "The form has changed since this answer.";
}

form?.addEventListener("change", ({ target }) => {
  if (target.type === "file" || target.closest("[data-no-edit], .minor")) return;
  unsaved = canSave;
  if (form.dataset.afterEdit === "stale") markStale();
  if (form.dataset.afterEdit === "assess") assessAgain().catch((error) => error.name === "AbortError" || markStale());
});
// Enter presses the page's main button, unless the field is in a part that has a button of its own.
form?.addEventListener("keydown", (event) => {
  const own = event.key === "Enter" && !event.isComposing && event.target.matches("input") && event.target.closest("[data-enter]");
  if (!own) return;
  event.preventDefault();
  form.querySelector(`[data-verb=${own.dataset.enter}]`).click();
});
form?.addEventListener("submit", (event) => {
  const verb = event.submitter?.dataset.verb;
  const warning = {
    example: unsaved && "The example will replace what you entered.",
    open: unsaved && form.elements.file.value && "The file will replace what you entered.",
    remove: "The row will be removed, with all that members entered for it.",
  }[verb];
  if (warning && !confirm(warning)) return event.preventDefault();
  if (verb === "save") unsaved = false;
  submitting = true;
});
addEventListener("beforeunload", (event) => {
  if (unsaved && !submitting) event.preventDefault();
  submitting = false;
});
