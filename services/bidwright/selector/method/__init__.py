"""The steps of an assessment, as plain functions over arrays."""
