"""Words the selector's faults, findings and notes."""

from bidwright.schemas.wording import Catalogue

say = Catalogue("bidwright.selector")
