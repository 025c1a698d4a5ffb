"""Words the contractor service's faults, findings and notes."""

from bidwright.schemas.wording import Catalogue

say = Catalogue("bidwright.contractor_bfpm")
