"""The starter models, as bundles. `python -m bidwright.duration.starters DATA_FOLDER` rebuilds them."""
