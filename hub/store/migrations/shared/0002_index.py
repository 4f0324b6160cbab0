"""Current memories and their indexes. The store fills them from the entries when it opens."""

import sqlalchemy as sa
from alembic import op

from hub.store.columns import VECTOR
from hub.store.migrations import keep_out_of_statistics

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("key", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("terms", sa.String(), nullable=False),
        sa.Column("opening", sa.String(), nullable=False),
        sa.Column("memory", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "facets",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("value", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key", "kind", "value"),
    )
    op.create_index("ix_facets_kind_value", "facets", ["kind", "value"])
    op.create_table(
        "links",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("target", sa.String(), nullable=False),
        sa.Column("relation", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key", "target", "relation"),
    )
    op.create_index("ix_links_target", "links", ["target"])
    op.create_table(
        "memories",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("project", sa.String(), nullable=False),
        sa.Column("domain", sa.String(), nullable=False),
        sa.Column("entity", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("creator", sa.String(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("forgotten", sa.Boolean(), nullable=False),
        sa.Column("conflicted", sa.Boolean(), nullable=False),
        sa.Column("permanence", sa.String(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("decay", sa.Float(), nullable=False),
        sa.Column("touched_at", sa.BigInteger(), nullable=False),
        sa.Column("usefulness", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Float(), nullable=False),
        sa.Column("updated_at", sa.Float(), nullable=False),
        sa.Column("valid_from", sa.Float(), nullable=False),
        sa.Column("valid_to", sa.Float(), nullable=True),
        sa.Column("expires_at", sa.Float(), nullable=True),
        sa.Column("session", sa.String(), nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("identity", sa.String(), nullable=False),
        sa.Column("model", sa.String(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_memories_created_at", "memories", ["created_at"])
    op.create_index("ix_memories_digest", "memories", ["digest"])
    op.create_index("ix_memories_entity", "memories", ["entity"])
    op.create_index("ix_memories_id", "memories", ["id"], unique=True)
    op.create_index("ix_memories_identity", "memories", ["identity"])
    op.create_index("ix_memories_model", "memories", ["model"])
    op.create_index("ix_memories_project_created", "memories", ["project", "created_at"])
    op.create_index("ix_memories_revision", "memories", ["revision"])
    op.create_index("ix_memories_type", "memories", ["type"])
    op.create_table(
        "passages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("vector", VECTOR, nullable=False),
        sa.Column("tokens", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_passages_key", "passages", ["key"])
    op.create_table(
        "revisions",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("latest", sa.BigInteger(), nullable=False),
        sa.Column("removal", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "rivals",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("project", sa.String(), nullable=False),
        sa.Column("domain", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("key", "project", "domain"),
    )
    if op.get_bind().dialect.name == "sqlite":
        _keyword_index()
    else:
        _keyword_table()


def _keyword_index() -> None:
    add = "INSERT INTO keywords(rowid, terms) VALUES (new.key, new.terms);"
    remove = "INSERT INTO keywords(keywords, rowid, terms) VALUES ('delete', old.key, old.terms);"
    options = "content=documents, content_rowid=key, tokenize=ascii"
    op.execute(f"CREATE VIRTUAL TABLE keywords USING fts5(terms, {options})")
    op.execute(f"CREATE TRIGGER document_added AFTER INSERT ON documents BEGIN {add} END")
    op.execute(f"CREATE TRIGGER document_removed AFTER DELETE ON documents BEGIN {remove} END")
    op.execute(
        "CREATE TRIGGER document_changed AFTER UPDATE ON documents WHEN old.terms != new.terms "
        f"BEGIN {remove} {add} END"
    )


def _keyword_table() -> None:
    """A table of its own, so that a common term is answered without reading wide rows."""
    op.execute('CREATE TABLE keywords (key bigint PRIMARY KEY, terms text[] COLLATE "C" NOT NULL)')
    op.execute("CREATE INDEX ix_keywords_terms ON keywords USING gin (terms) WITH (fastupdate = off)")
    op.execute("""
        CREATE FUNCTION follow_document() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
        BEGIN
            IF TG_OP != 'INSERT' THEN DELETE FROM keywords WHERE key = old.key; END IF;
            IF TG_OP != 'DELETE' THEN
                INSERT INTO keywords SELECT new.key, ARRAY(SELECT DISTINCT string_to_table(new.terms, ' '));
            END IF;
            RETURN NULL;
        END $$
    """)
    op.execute(
        "CREATE TRIGGER document_changed AFTER INSERT OR UPDATE OR DELETE ON documents "
        "FOR EACH ROW EXECUTE FUNCTION follow_document()"
    )
    keep_out_of_statistics("entries", "envelope", "body")
    keep_out_of_statistics("documents", "terms", "opening", "memory")
    keep_out_of_statistics("keywords", "terms")
    keep_out_of_statistics("passages", "vector", "tokens")
    keep_out_of_statistics("memories", "entity", "digest", "identity", "session")
    keep_out_of_statistics("facets", "value")
