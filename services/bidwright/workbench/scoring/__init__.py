"""A committee that scores online: the stages, the secretary's steps, and a member's page."""
