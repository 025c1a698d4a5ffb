"""The workbench: a service of pages, sign-in and stored projects. Its reports also serve the commands."""
