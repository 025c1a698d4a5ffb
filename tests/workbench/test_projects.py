"""Stored projects: fields, conflicts, the log and undo, as the script sends them."""

from bidwright.workbench.responses import pack


def test_a_field_is_saved_and_undone(gateway, store):
    client = gateway()
    project = store.projects.create("", {}, "", "Started the project")
    field = {"field": "name", "kind": "text", "text": "Depot", "seen": ""}
    assert client.post(f"/projects/{project}/fields", data=field).json() == {"seen": "Depot"}
    late = client.post(
        f"/projects/{project}/fields", data=field | {"text": "Yard"}, headers={"Accept": "application/json"}
    )
    assert late.json()["values"]["theirs"] == "Depot"
    assert "Undid: Changed name" in client.post(f"/projects/{project}/history", data={"do": pack(["undo", [], 2])}).text
    assert store.projects.get(project).fields == {}
