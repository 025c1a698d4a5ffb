"""Forms that keep no state on the server: all that was entered travels in the page."""
