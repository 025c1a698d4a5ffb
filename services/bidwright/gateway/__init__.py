"""One address for the three services and the workbench, and the appraisal that merges the services' answers."""
