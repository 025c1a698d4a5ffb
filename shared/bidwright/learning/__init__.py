"""PyTorch training parts that both models use. No server imports them."""
