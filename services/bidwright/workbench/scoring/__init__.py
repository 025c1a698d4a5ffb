"""A committee that scores online: the stages, the secretary's steps, a member's page, and the published rules."""
