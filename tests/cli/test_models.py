import json
from dataclasses import replace

import pytest

NAME = "taipei-buildings"
REQUEST = {"model": "borrowed", "projects": [{"inputs": {"floors_above": 9}}]}


def live(cli):
    return {
        each["name"]: each["version"] for each in json.loads(cli("models", "list", "--json").stdout) if each["live"]
    }


@pytest.fixture
def exported(cli, tmp_path):
    assert cli("models", "export", NAME, tmp_path / "shared.bwmodel").exit_code == 0
    return tmp_path / "shared.bwmodel"


def test_the_starters_are_there_on_first_use(cli):
    assert live(cli) == {"selector": 1, NAME: 1, "us-military-construction": 1}


def test_an_imported_model_answers_as_the_original_did(cli, exported, tmp_path):
    def estimates(model):
        (tmp_path / "request.json").write_text(json.dumps(REQUEST | {"model": model}), encoding="utf-8")
        return json.loads(cli("duration", "estimate", tmp_path / "request.json", "--json").stdout)["estimates"]

    assert "It is live" in cli("models", "import", exported, "--name", "borrowed").stdout
    assert estimates("borrowed") == estimates(NAME)


def test_an_import_under_a_known_name_waits_for_promotion_and_can_be_rolled_back(cli, exported):
    other = "us-military-construction"
    assert f"models promote {other} 2" in cli("models", "import", exported, "--name", other).stdout
    assert (live(cli)[other], cli("models", "promote", other, 2).exit_code, live(cli)[other]) == (1, 0, 2)
    assert (cli("models", "rollback", other).exit_code, live(cli)[other]) == (0, 1)


@pytest.mark.parametrize("change", [{"graphs": {"model": b"no graph"}}, {"spec": {}}, {"service": "selector"}])
def test_a_bundle_that_cannot_run_is_not_imported(cli, store, exported, change):
    exported.write_bytes(replace(store.registry.load(NAME).bundle, **change).pack())
    assert cli("models", "import", exported).exit_code == 1
    assert len(store.registry.versions()) == 3


@pytest.mark.parametrize(("name", "route"), [("selector", "selector/model"), (NAME, f"duration/models/{NAME}")])
def test_a_card_is_the_apis_and_has_a_report(cli, stack, tmp_path, name, route):
    printed = json.loads(cli("models", "show", name, "--json", "--report", tmp_path / "card.html").stdout)
    assert printed["name"] == name
    assert printed.keys() <= stack.get(f"/v1/{route}").json().keys()
    assert name in (tmp_path / "card.html").read_text(encoding="utf-8") and name in cli("models", "show", name).stdout


def test_a_model_is_renamed_and_is_deleted_only_when_that_is_confirmed(cli, exported):
    cli("models", "import", exported)
    assert (cli("models", "rename", "shared", "ours").exit_code, "shared" in live(cli)) == (0, False)
    assert "Did you mean 'ours'" in cli("models", "delete", "our").stderr
    assert ("cannot be undone" in cli("models", "delete", "ours").output, "ours" in live(cli)) == (True, True)
    assert (cli("models", "delete", "ours", "--yes").exit_code, "ours" in live(cli)) == (0, False)


def test_backup_and_restore_carry_an_imported_model(cli, exported, tmp_path, monkeypatch):
    cli("models", "import", exported)
    assert "4 model versions" in cli("db", "backup", tmp_path / "monday.bwdb").stdout
    assert cli("db", "backup", tmp_path / "monday.bwdb").exit_code == 2
    monkeypatch.setenv("BIDWRIGHT_DATABASE_URL", f"sqlite:///{tmp_path / 'new.db'}")
    assert (cli("db", "restore", tmp_path / "monday.bwdb").exit_code, live(cli)["shared"]) == (0, 1)
