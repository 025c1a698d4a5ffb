"""One address for the three services, and the appraisal that merges their answers."""
