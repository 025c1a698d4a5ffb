"""Awards by points, prices and times, worked in exact arithmetic."""
