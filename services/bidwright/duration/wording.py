"""Words the duration service's faults, findings and notes."""

from bidwright.schemas.wording import Catalogue

say = Catalogue("bidwright.duration")
