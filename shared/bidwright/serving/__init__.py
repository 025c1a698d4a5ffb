"""What every app shares: the app class, settings, keys, limits, monitoring and ONNX sessions."""
