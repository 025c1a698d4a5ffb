"""The tender in one fixed order, its digests and its checks. Nothing here calls an award method."""
