"""The names of contractors that a person has merged."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "merged_names",
        sa.Column("collection", sa.String(64), primary_key=True),
        sa.Column("alias", sa.Text, primary_key=True),
        sa.Column("merged_into", sa.Text, nullable=False),
        sa.Column("merged_by", sa.Text, nullable=False),
        sa.Column("merged_at", sa.String(40), nullable=False),
    )
