"""Sessions, the people with whom a project is shared, and the audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("sealed", sa.Text, nullable=False),
        sa.Column("ends", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "shares",
        sa.Column("project", sa.String(32), primary_key=True),
        sa.Column("person", sa.Text, primary_key=True),
    )
    op.create_table(
        "audit",
        sa.Column("key", sa.String(16), primary_key=True),
        sa.Column("at", sa.String(40), nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("detail", sa.Text),
        sa.Column("detail_of", sa.Text),
    )
