"""The queue of trainings, the markers that processes share, and ids of any length in bytes."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "trainings",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("name", sa.String(64), nullable=False),
        sa.Column("options", sa.Text, nullable=False),
        sa.Column("file_name", sa.Text),
        sa.Column("file", sa.LargeBinary),
        sa.Column("columns_name", sa.Text),
        sa.Column("columns", sa.LargeBinary),
        sa.Column("created_at", sa.String(40), nullable=False),
    )
    op.create_table(
        "training_states",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("step", sa.Text, nullable=False),
        sa.Column("claim", sa.String(32)),
        sa.Column("claimed_until", sa.BigInteger, nullable=False),
        sa.Column("crashes", sa.Integer, nullable=False),
        sa.Column("ended_at", sa.String(40)),
        sa.Column("result", sa.Text),
    )
    op.create_table(
        "markers",
        sa.Column("name", sa.String(32), primary_key=True),
        sa.Column("value", sa.BigInteger, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        op.alter_column("records", "id", type_=sa.Text)
