"""Random names would stop nearly every call at "no such model", so most are swapped for real ones."""

import schemathesis

MODEL = "taipei-buildings"
INPUTS = ["floors_above", "district", "cost_twd", "start_date", "structure", "height_m"]


def made_real(values):
    if not isinstance(values, dict):
        return
    for key in ("model", "name"):
        if isinstance(values.get(key), str) and len(values[key]) % 5:
            values[key] = MODEL
    if isinstance(values.get("version"), int) and values["version"] % 5:
        values["version"] = 1


@schemathesis.hook
def before_call(context, case, kwargs):
    for values in (case.body, case.path_parameters, case.query):
        made_real(values)
    if isinstance(case.body, dict) and isinstance(projects := case.body.get("projects"), list):
        for project in projects:
            if isinstance(project, dict) and isinstance(project.get("inputs"), dict):
                project["inputs"] = dict(zip(INPUTS, project["inputs"].values(), strict=False))
