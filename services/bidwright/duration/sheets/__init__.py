"""The sheets of projects to estimate or record, and of a survey."""
