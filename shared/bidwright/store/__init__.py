"""The model registry, the recorded outcomes and the queue of trainings."""
