"""The database's tables. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, String, Table, Text

metadata = MetaData()

# Times are ISO 8601 text in UTC and documents are JSON text, so that every database returns what was stored.
model_versions = Table(
    "model_versions",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("service", String(32), nullable=False),
    Column("origin", String(32), nullable=False),
    Column("checksum", String(64), nullable=False),
    Column("created_at", String(40), nullable=False),
    Column("trained_through", BigInteger, nullable=False),
    Column("bundle", LargeBinary, nullable=False),
    Column("has_served", Boolean, nullable=False),
)

live_models = Table(
    "live_models",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("version", Integer, nullable=False),
    # The versions that were live before, oldest first: what `rollback` returns to.
    Column("earlier", Text, nullable=False),
)

# A log of promotions and rollbacks: which version was live from when.
live_changes = Table(
    "live_changes",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("sequence", Integer, primary_key=True, autoincrement=False),
    Column("version", Integer, nullable=False),
    Column("since", String(40), nullable=False),
    # It dates from a release that kept no such log, and `since` is the earliest that it can have been.
    Column("is_assumed", Boolean, nullable=False),
)

# A SQL_ASCII database would count the length in bytes.
_PROJECT_ID = String(200).with_variant(Text, "postgresql")

imports = Table(
    "imports",
    metadata,
    Column("collection", String(64), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("whole", Boolean, nullable=False),
    Column("content", Text, nullable=False),
)

# What the imports say is kept by project, so that one project is read, or erased, without the rest.
logs = Table(
    "logs",
    metadata,
    Column("collection", String(64), primary_key=True),
    Column("id", _PROJECT_ID, primary_key=True),
    # Orders the projects as they first came.
    Column("place", BigInteger, nullable=False),
    Column("log", Text, nullable=False),
)

# Worked out from the two tables above. A project with no content is withdrawn, cancelled or not started.
records = Table(
    "records",
    metadata,
    Column("collection", String(64), primary_key=True),
    Column("sequence", BigInteger, primary_key=True, autoincrement=False),
    Column("id", _PROJECT_ID, nullable=False),
    Column("content", Text),
    Column("recorded_at", String(40), nullable=False),
    Column("state", String(16)),
    Column("latest", Text),
    Index("records_by_id", "collection", "id"),
)

# A person's word that a contractor's name, in a model's records or among bidders, stands for another firm's.
merged_names = Table(
    "merged_names",
    metadata,
    Column("collection", String(64), primary_key=True),
    Column("alias", Text, primary_key=True),
    Column("merged_into", Text, nullable=False),
    Column("merged_by", Text, nullable=False),
    Column("merged_at", String(40), nullable=False),
)

# What was asked for. The uploads are deleted when the job ends.
trainings = Table(
    "trainings",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", String(64), nullable=False),
    Column("options", Text, nullable=False),
    Column("file_name", Text),
    Column("file", LargeBinary),
    Column("columns_name", Text),
    Column("columns", LargeBinary),
    Column("created_at", String(40), nullable=False),
    # No model had the name when this was asked for.
    Column("is_first", Boolean),
    Column("author", Text),
)

# Apart from the uploads, which SQLite would otherwise write again with every report of progress.
training_states = Table(
    "training_states",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("state", String(16), nullable=False),
    Column("progress", Double, nullable=False),
    Column("step", Text, nullable=False),
    Column("claim", String(32)),
    Column("claimed_until", BigInteger, nullable=False),
    Column("crashes", Integer, nullable=False),
    Column("ended_at", String(40)),
    Column("result", Text),
)

markers = Table(
    "markers",
    metadata,
    Column("name", String(32), primary_key=True),
    Column("value", BigInteger, nullable=False),
)

# `fields` comes last, so that SQLite can list projects without reading it.
projects = Table(
    "projects",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("changed_at", String(40), nullable=False),
    Column("changed_by", Text, nullable=False),
    Column("fields", Text, nullable=False),
)

project_changes = Table(
    "project_changes",
    metadata,
    Column("project", String(32), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("who", Text, nullable=False),
    Column("at", String(40), nullable=False),
    Column("what", Text, nullable=False),
    Column("undoes", Integer),
    Column("edits", Text, nullable=False),
)

shares = Table(
    "shares",
    metadata,
    Column("project", String(32), primary_key=True),
    Column("person", Text, primary_key=True),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("sealed", Text, nullable=False),
    Column("ends", BigInteger, nullable=False),
)

audit = Table(
    "audit",
    metadata,
    Column("key", String(16), primary_key=True),
    Column("at", String(40), nullable=False),
    Column("author", Text),
    Column("subject", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("detail", Text),
    # The subject under the name that it has now.
    Column("detail_of", Text),
)

# Each names its model in the column `collection` or `name`, by which a model is renamed or deleted.
OF_MODELS = (model_versions, live_models, live_changes, imports, logs, records, merged_names)
# Each names its project in the column `project`, and is deleted with it.
OF_PROJECTS = (project_changes, shares)
# What a backup holds. The rest concerns only the processes that are running now.
LASTING = (*OF_MODELS, projects, *OF_PROJECTS, audit)

# Alembic's own, so not in `metadata`.
alembic_version = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))
