"""The parts of duration training, in PyTorch. No server imports them."""
