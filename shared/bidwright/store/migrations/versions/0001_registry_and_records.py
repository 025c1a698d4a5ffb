"""The model registry and the recorded projects."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "model_versions",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("service", sa.String(32), nullable=False),
        sa.Column("origin", sa.String(32), nullable=False),
        sa.Column("checksum", sa.String(64), nullable=False),
        sa.Column("created_at", sa.String(40), nullable=False),
        sa.Column("trained_through", sa.BigInteger, nullable=False),
        sa.Column("bundle", sa.LargeBinary, nullable=False),
        sa.Column("has_served", sa.Boolean, nullable=False),
    )
    op.create_table(
        "live_models",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("earlier", sa.Text, nullable=False),
    )
    op.create_table(
        "records",
        sa.Column("collection", sa.String(64), primary_key=True),
        sa.Column("sequence", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("id", sa.String(200), nullable=False),
        sa.Column("content", sa.Text),
        sa.Column("recorded_at", sa.String(40), nullable=False),
        sa.Column("superseded", sa.Boolean, nullable=False),
    )
    op.create_index("records_by_id", "records", ["collection", "id"])
