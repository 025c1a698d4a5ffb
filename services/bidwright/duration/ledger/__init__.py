"""From an agency's imports and corrections, to each project as it stood on a day."""
