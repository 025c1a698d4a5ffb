"""A result as a reader sees it: the blocks of a view, and three renderers that draw any view."""
