"""A small table of projects, through which the reader is tested."""

from datetime import date, datetime

from bidwright.duration.sheets.projects import read_projects
from bidwright.schemas.base import FormField
from tests.tables.support import csv_sheets

FIELDS = [
    FormField(id="use", label="Use of the building", kind="choice", choices=["école", "office"]),
    FormField(id="cost", label="cost", kind="number"),
    FormField(id="area", label="area", kind="number", unit="m2"),
]
PROJECTS = [
    {"id": "A", "inputs": {"use": "école", "cost": 1250000.5, "area": 1200, "start_date": "2020-03-04"}},
    {"id": "B", "inputs": {"use": "office", "cost": 980000, "area": 85.25, "start_date": "2020-11-23"}},
]
HEADER = ["id", "use", "cost", "area", "start_date"]
ROWS = [["A", "école", 1250000.5, 1200, date(2020, 3, 4)], ["B", "office", 980000, 85.25, datetime(2020, 11, 23, 9)]]


def parse(content, **options):
    return next(read_projects(csv_sheets(content, **options), FIELDS).batches(model="m"))


def projects(content, **options):
    return parse(content, **options).request.model_dump()["projects"]


def column(name, *cells, **options):
    content = f"id;{name}\n" + "".join(f"P;{cell}\n" for cell in cells)
    return [project["inputs"].get(name) for project in projects(content, **options)]
