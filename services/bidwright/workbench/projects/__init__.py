"""Projects as they are stored: their fields, who may open them, and how they change."""
