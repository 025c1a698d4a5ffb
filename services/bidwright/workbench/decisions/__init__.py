"""What each page can do, in terms of the API."""
