"""When each version went live, and which trainings are a model's first."""

import json
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("trainings", sa.Column("is_first", sa.Boolean))
    changes = op.create_table(
        "live_changes",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("sequence", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("since", sa.String(40), nullable=False),
        sa.Column("is_assumed", sa.Boolean, nullable=False),
    )
    connection = op.get_bind()
    served = connection.execute(sa.text("SELECT name, version, created_at FROM model_versions WHERE has_served")).all()
    for name, live, earlier in connection.execute(sa.text("SELECT name, version, earlier FROM live_models")).all():
        added = {each.version: each.created_at for each in served if each.name == name}
        # Earlier releases kept no day of promotion. Where several versions have served, each is assumed to have gone
        # live as soon as it could have, and only the present is certain.
        rows, since, is_assumed = [], "", len(added) > 1
        for version in [*json.loads(earlier), live]:
            since = max(since, added[version])
            rows.append({"version": version, "since": since, "is_assumed": is_assumed})
        if is_assumed:
            now = datetime.now(UTC).isoformat(timespec="seconds")
            rows.append({"version": live, "since": now, "is_assumed": False})
        op.bulk_insert(changes, [row | {"name": name, "sequence": number} for number, row in enumerate(rows, 1)])
