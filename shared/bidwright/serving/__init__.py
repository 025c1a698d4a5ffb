"""What all four apps share: the app factory, settings, keys, limits, metrics and ONNX sessions."""
