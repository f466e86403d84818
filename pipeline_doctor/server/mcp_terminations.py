"""The ids of the MCP sessions that their clients have terminated.

A session without a fixed task has no record until its first `reset`, so a missing record does not mean termination.
"""

from pipeline_doctor.server.sessions.database import SessionDatabase

MAX_TERMINATED_SESSIONS = 100_000


def record_termination(database: SessionDatabase, session_id: str) -> None:
    """Store `session_id`, and delete the oldest ids beyond `MAX_TERMINATED_SESSIONS`."""
    with database.begin_transaction():
        database.execute_sql("INSERT OR IGNORE INTO mcp_terminations VALUES (?)", session_id)
        sql = "DELETE FROM mcp_terminations WHERE rowid <= (SELECT max(rowid) FROM mcp_terminations) - ?"
        database.execute_sql(sql, MAX_TERMINATED_SESSIONS)


def is_terminated(database: SessionDatabase, session_id: str) -> bool:
    return bool(database.fetch_value("SELECT 1 FROM mcp_terminations WHERE session = ?", session_id))
