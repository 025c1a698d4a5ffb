"""Words the workbench's faults and notes."""

from bidwright.schemas.wording import Catalogue

say = Catalogue("bidwright.workbench")
