"""Takes trainings from the queue in the database, so that no process that scores has to import PyTorch."""

from importlib.util import find_spec


def is_installed() -> bool:
    """Whether the packages that training needs are installed."""
    return all(map(find_spec, ("torch", "onnx", "onnxscript")))
