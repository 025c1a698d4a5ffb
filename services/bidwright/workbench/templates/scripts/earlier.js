// Release 0.2.0 kept projects in the browser. The first page offers each for import, and then removes it from there.
function offerEarlierProjects() {
  if (!byId("earlier")) return;
  let keys = [];
  try {
    keys = Object.keys(localStorage).filter((key) => key.startsWith(`bidwright${ROOT}:`));
  } catch {}
  byId("earlier").hidden = !keys.length;
  byId("earlier").querySelector("ul").replaceChildren(...keys.map(earlierProject));
}

function earlierProject(key) {
  const entry = JSON.parse(localStorage.getItem(key));
  const name = entry.name || "Unnamed project";
  const remove = () => (localStorage.removeItem(key), offerEarlierProjects());
  const choice = (words, onclick) => element("button", { type: "button", ariaLabel: `${words}: ${name}`, onclick }, words);
  const bring = choice("Import", () => press(bring)?.then(() => work().dataset.savesTo && remove()));
  bring.value = JSON.stringify(["import", [], entry]);
  const discard = choice("Discard", () => confirm(`Discard “${name}”? Only a saved file can bring it back.`) && remove());
  return element("li", {}, element("div", {}, element("strong", {}, name)), bring, discard);
}

offerEarlierProjects();
