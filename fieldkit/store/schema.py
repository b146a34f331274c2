"""The store's tables. A released migration is never edited: a change of format is a new one below it."""

from sqlite_utils import Database, Migrations

APPLICATION_ID = 0x464B4954  # "FKIT", in the file's header
FORMAT_VERSION = 1

migrations = Migrations("fieldkit")


@migrations()
def m001_log(db: Database) -> None:
    # The long JSON columns come last, so that reading the short ones does not walk through them.
    db.executescript(
        """
        CREATE TABLE form (
            hash TEXT PRIMARY KEY NOT NULL,
            name TEXT NOT NULL,
            version INTEGER NOT NULL,
            definition TEXT NOT NULL
        );

        CREATE TABLE change (
            id TEXT PRIMARY KEY NOT NULL,
            record TEXT NOT NULL,
            parents TEXT NOT NULL,
            author TEXT NOT NULL,
            device TEXT NOT NULL,
            at TEXT NOT NULL,
            origin TEXT NOT NULL,
            reason TEXT,
            values_json TEXT NOT NULL
        );
        CREATE INDEX change_record ON change (record);

        CREATE TABLE survey (
            id TEXT PRIMARY KEY NOT NULL,
            kind TEXT NOT NULL,
            form TEXT NOT NULL,
            form_hash TEXT NOT NULL REFERENCES form (hash),
            site TEXT,
            date TEXT,
            status TEXT NOT NULL,
            percent INTEGER NOT NULL,
            deleted INTEGER NOT NULL,
            touched INTEGER NOT NULL,
            heads TEXT NOT NULL,
            conflicts_json TEXT NOT NULL,
            answers_json TEXT NOT NULL
        );

        CREATE VIEW answers AS
        SELECT survey.id AS survey, form, site, date, answer.key AS key, answer.value AS value
        FROM survey, json_each(survey.answers_json) AS answer
        WHERE kind = 'survey' AND NOT deleted;
        """
    )
    for table in ("form", "change"):
        for action in ("UPDATE", "DELETE"):
            db.execute(
                f"CREATE TRIGGER {table}_no_{action.lower()} BEFORE {action} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, 'the {table} table is append-only'); END"
            )
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")
