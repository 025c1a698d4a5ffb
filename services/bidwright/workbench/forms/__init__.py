"""Forms that keep no state on the server: all that was entered is in a draft, which the browser holds."""
