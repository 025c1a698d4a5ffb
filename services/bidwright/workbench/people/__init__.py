"""Who is using the workbench: signing in and out."""
