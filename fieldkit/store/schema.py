"""The store's tables. A released migration is never edited: a change of format is a new one below it.

sqlite-utils loads pandas, which takes longer than most commands, so this is imported only to make or migrate a store.
"""

import sqlite3

from sqlite_utils import Database, Migrations

from fieldkit.store.connection import APPLICATION_ID

migrations = Migrations("fieldkit")


def migrate(connection: sqlite3.Connection) -> None:
    migrations.apply(Database(connection, execute_plugins=False))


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


@migrations()
def m002_seals(db: Database) -> None:
    # The cache's rows keep their order, and `opening` then works each one out afresh and seals it.
    # `tally` counts what no seal or parent would miss: a whole row of the cache, or a change that has no such row.
    db.executescript(
        """
        DROP VIEW answers;
        ALTER TABLE survey RENAME TO unsealed;
        CREATE TABLE survey (
            id TEXT PRIMARY KEY NOT NULL,
            entry_seal INTEGER NOT NULL,
            kind TEXT NOT NULL,
            form TEXT NOT NULL,
            form_hash TEXT NOT NULL REFERENCES form (hash),
            site TEXT,
            date TEXT,
            status TEXT NOT NULL,
            percent INTEGER NOT NULL,
            deleted INTEGER NOT NULL,
            in_conflict INTEGER NOT NULL,
            former_site TEXT,
            reference TEXT,
            touched INTEGER NOT NULL,
            answers_seal INTEGER NOT NULL,
            heads TEXT NOT NULL,
            conflicts_json TEXT NOT NULL,
            answers_json TEXT NOT NULL
        );
        INSERT INTO survey
        SELECT id, 0, '', '', form_hash, NULL, NULL, '', 0, 0, 0, NULL, NULL, touched, 0, '', '', ''
        FROM unsealed WHERE form_hash IN (SELECT hash FROM form) ORDER BY rowid;
        DROP TABLE unsealed;

        CREATE VIEW answers AS
        SELECT survey.id AS survey, form, site, date, answer.key AS key, answer.value AS value
        FROM survey, json_each(survey.answers_json) AS answer
        WHERE kind = 'survey' AND NOT deleted;

        CREATE TABLE tally (name TEXT NOT NULL, count INTEGER NOT NULL);
        INSERT INTO tally VALUES ('survey', 0);
        INSERT INTO tally SELECT 'project:', count(*) FROM change WHERE record GLOB 'project:*';
        INSERT INTO tally SELECT 'soundings:', count(*) FROM change WHERE record GLOB 'soundings:*';
        """
    )
    db.execute(
        "CREATE TRIGGER survey_tally AFTER INSERT ON survey "
        "BEGIN UPDATE tally SET count = count + 1 WHERE name = 'survey'; END"
    )
    db.execute(
        "CREATE TRIGGER change_tally AFTER INSERT ON change "
        "WHEN new.record GLOB 'project:*' OR new.record GLOB 'soundings:*' "
        "BEGIN UPDATE tally SET count = count + 1 WHERE name != 'survey' AND new.record GLOB name || '*'; END"
    )
    db.execute("PRAGMA user_version = 2")
