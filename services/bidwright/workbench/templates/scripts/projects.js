// The list of projects, on the first page and on the page for signing out.
function listProjects() {
  const projects = shelf.projects();
  byId("projects").hidden = !projects.length;
  byId("projects").querySelector("ul").replaceChildren(...projects.map(projectRow));
}

function projectRow({ key, name, page, changed }) {
  const row = byId("project-row").content.cloneNode(true);
  const title = (row.querySelector("strong").textContent = name || "Unnamed project");
  row.querySelector("time").textContent = new Date(changed).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
  const actions = {
    continue: () => ((shelf.open = key), location.assign(page)),
    save: ({ target }) => enqueue(() => send(page, shelf.read(key), target.value)),
    remove: () => confirm(`Remove “${title}” from this browser? Only a saved file can bring it back.`) && (shelf.remove(key), listProjects()),
  };
  for (const button of row.querySelectorAll("button")) {
    button.ariaLabel = `${button.textContent}: ${title}`;
    button.addEventListener("click", actions[button.dataset.action]);
  }
  return row;
}

function signOut(event) {
  if (event.target.closest("main") || !shelf.projects().length) return shelf.clear();
  event.preventDefault();
  location.assign(`${ROOT}/sign-out`); // which offers to save each project first
}
