"""An agency's recorded projects and their progress reports."""
