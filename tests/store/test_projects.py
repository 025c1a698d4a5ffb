from bidwright.store import projects


def test_projects_that_changed_in_the_same_second_keep_their_order(store, monkeypatch):
    monkeypatch.setattr(projects, "now", lambda: "2027-01-05T09:00:00+00:00")
    made = [store.projects.create("ann", {"name": f"Depot {number}"}, "ann", "Started") for number in range(12)]
    assert [row.id for row in store.projects.listed("ann")] == sorted(made)
