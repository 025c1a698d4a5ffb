"""Every request, response and error of the public contract."""
