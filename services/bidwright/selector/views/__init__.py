"""The selector's results as statements, tables and charts."""

from bidwright.selector.views.learning import card, records, training
from bidwright.selector.views.project import assessment, in_brief

__all__ = ["assessment", "card", "in_brief", "records", "training"]
