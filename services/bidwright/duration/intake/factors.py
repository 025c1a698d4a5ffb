"""The 53 factors of the paper's Table 3, in its order, of which the first 43 are also used at the planning stage.

The paper gives only their names. The kinds, units and choices are ours, and a table may use labels of its own.
Factors 28 and 32 have the same name in the paper. Both are kept, the second with "(2)" after it.
"""

from collections.abc import Iterable
from functools import cache

from bidwright.schemas.base import FormField
from bidwright.schemas.duration import Stage
from bidwright.tables.table import field_names, header_key
from bidwright.tables.writer import Value

PLANNING_FACTORS = 43
ENOUGH_FACTORS = 10  # fewer may share the catalogue's names by chance

_YES_NO = ["no", "yes"]
_GRADES = ["basic", "standard", "high specification"]
# An id, the paper's name, and either the choices or a number's unit with an example.
_TABLE: list[tuple[str, str, list[str] | tuple[str | None, float]]] = [
    ("contract_type", "Type of contract", ["lump sum", "unit price", "cost plus", "design-build"]),
    ("project_cost", "Project cost", (None, 2_400_000)),
    ("built_up_area", "Built-up area", ("m2", 3600)),
    ("site_conditions", "Site conditions new or existing construction", ["new", "existing"]),
    ("building_location", "Location of the building", ["urban", "suburban", "rural", "remote"]),
    ("aluminum_work_type", "Type of aluminum work", _GRADES),
    ("special_elevations", "Special construction in elevations", _YES_NO),
    ("wood_plastic_work_pct", "Percentage of wood and plastic work", ("%", 4)),
    ("waterproofing_system", "Waterproofing system used", ["bituminous", "sheet membrane", "liquid", "cementitious"]),
    ("furnishings_type", "Type of furnishings and equipment", _GRADES),
    ("internal_wall_finish_area", "Area of internal wall finish", ("m2", 8200)),
    ("building_use", "Use of the building", ["residential", "office", "retail", "education", "health", "industrial"]),
    ("doors", "Number of doors", (None, 140)),
    ("rooms", "Number of rooms", (None, 96)),
    ("conveying_equipment_pct", "Percentage of conveying equipment", ("%", 3)),
    ("cable_work", "Cable work", ("m", 21_000)),
    ("metalwork_type", "Type of metalwork", ["light", "ornamental", "structural"]),
    ("steel_tons", "Tons of steel used", ("t", 310)),
    ("doors_work_pct", "Percentage of doors work from total building duration", ("%", 5)),
    ("false_ceiling_area", "Area of false ceiling", ("m2", 2100)),
    ("partition_type", "Type of partitions", ["block", "drywall", "glazed", "demountable"]),
    ("specialties", "Specialties used", _YES_NO),
    ("sanitary_work_type", "Type of water and sanitary work", _GRADES),
    ("communication_security_type", "Type of communication and security systems", _GRADES),
    ("curtain_wall_area", "Area of openings curtain walls", ("m2", 450)),
    ("alarm_firefighting_pct", "Percentage of alarm work and firefighting", ("%", 3)),
    ("thermal_moisture_pct", "Percentage of thermal and moisture protection", ("%", 4)),
    ("special_electrical_systems", "Existence of special electrical systems", _YES_NO),
    ("sanitary_work_quantity", "Quantity of water and sanitary works", ("fixtures", 120)),
    ("stonework_area", "Area of stonework (internal floors only)", ("m2", 600)),
    ("carpentry_type", "Type of carpentry work", _GRADES),
    ("special_electrical_systems_2", "Existence of special electrical systems (2)", _YES_NO),
    ("electrical_work_quantity", "Quantity of electrical works", ("points", 1500)),
    ("internal_cladding_type", "Type of internal cladding", ["none", "tile", "stone", "timber", "panel"]),
    ("ceiling_finish_type", "Type of ceiling finish", ["paint", "plasterboard", "tile", "metal"]),
    ("foundation_type", "Foundation type", ["isolated", "strip", "raft", "piles"]),
    ("building_height", "Building height", ("m", 19)),
    ("typical_floor_area", "Area of typical floors", ("m2", 600)),
    ("floors_above_ground", "Number of floors above the ground level", (None, 5)),
    ("earthworks", "Earthworks and special systems", ["ordinary", "rock", "shoring", "dewatering"]),
    ("slab_type", "Type of slab", ["solid", "ribbed", "flat", "post-tensioned", "precast"]),
    ("hvac_type", "Type of heating, ventilation, and air conditioning (HVAC)", ["split", "VRF", "central", "none"]),
    ("external_finish_type", "Type of external finish", ["stone", "render", "brick", "cladding", "glass"]),
    ("floor_finish_type", "Type of floor finish", ["tile", "stone", "timber", "vinyl", "concrete"]),
    ("basements", "Number of basements", (None, 1)),
    ("underground_parking", "Number of underground parking", (None, 18)),
    ("staircases", "Number of staircases in the building", (None, 2)),
    ("basement_wall_type", "Type of basement walls", ["cast concrete", "block", "piled", "diaphragm", "none"]),
    ("column_span", "Length of spans between columns", ("m", 6)),
    ("exterior_improvements", "Exterior improvements and utilities used", _YES_NO),
    ("elevators", "Number of elevators", (None, 2)),
    ("slab_on_grade_type", "Slab-on-grade (SOG) type", ["plain", "reinforced", "post-tensioned"]),
    ("hvac_volume", "HVAC volume", ("m3", 9500)),
]


class Factor:
    """One factor, with its number in the paper, its field and an example value."""

    def __init__(self, number: int, name: str, label: str, kind: list[str] | tuple[str | None, float]) -> None:
        self.number, self.planning = number, number <= PLANNING_FACTORS
        self.example: Value = kind[0] if isinstance(kind, list) else kind[1]
        if isinstance(kind, list):
            self.field = FormField(id=name, label=label, kind="choice", choices=kind)
        else:
            self.field = FormField(id=name, label=label, kind="number", unit=kind[0], min=0)


FACTORS = [Factor(number, *row) for number, row in enumerate(_TABLE, 1)]
DESIGN_IDS = frozenset(factor.field.id for factor in FACTORS)
PLANNING_IDS = frozenset(factor.field.id for factor in FACTORS if factor.planning)


@cache
def _by_name() -> dict[str, FormField]:
    """Built when first needed: its headers load the currencies, which takes a tenth of a command's start."""
    return {header_key(name): factor.field for factor in FACTORS for name in field_names(factor.field)}


def factor_named(header: str) -> FormField | None:
    """The paper's factor that has this header as its id or its name."""
    return _by_name().get(header_key(header))


def stage_inputs(ids: Iterable[str]) -> dict[Stage, list[str]]:
    """The inputs of each stage, or nothing if the table is not of the catalogue. Other columns serve both."""
    inputs = list(ids)
    if len(DESIGN_IDS.intersection(inputs)) < ENOUGH_FACTORS:
        return {}
    return {"planning": [each for each in inputs if each not in DESIGN_IDS - PLANNING_IDS], "initial-design": inputs}
