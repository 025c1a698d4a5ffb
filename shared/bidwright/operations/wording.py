"""Words the faults, findings and notes of the code that runs the services."""

from bidwright.schemas.wording import Catalogue

say = Catalogue("bidwright.operations")
