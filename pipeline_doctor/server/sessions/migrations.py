"""The schema of the session log. `MIGRATIONS[n]` converts format `n` to format `n + 1`; an empty file has format 0.

A migration reads only the log and the constants here, never the current tasks.
"""

import json
import zlib
from sqlite3 import Connection

from pipeline_doctor.server.sessions.outcome import compute_outcome_digest

UNKNOWN_PIPELINE = "unknown"

# Format 1 stored no difficulty or step budget. It was written only with task version 1, which had these.
VERSION_1_TIER_MAX_STEPS = {"easy": 15, "medium": 25, "hard": 35, "expert": 45}
VERSION_1_NAMED_TASKS = {
    "dtype_cast_failure": ("easy", 10),
    "multi_stage_logic_bug": ("medium", 15),
    "schema_drift_silent_loss": ("hard", 20),
    "multi_source_reconciliation": ("expert", 25),
    "clean_easy": ("easy", 10),
    "clean_medium": ("medium", 20),
    "clean_hard": ("hard", 30),
    "clean_drift": ("expert", 40),
    "incident_easy": ("easy", 15),
    "incident_medium": ("medium", 15),
    "incident_hard": ("hard", 20),
    "incident_cascade": ("expert", 25),
    "quality_easy": ("easy", 15),
    "quality_medium": ("medium", 20),
    "quality_hard": ("hard", 30),
    "sql_easy": ("easy", 10),
    "sql_medium": ("medium", 15),
    "sql_hard": ("hard", 25),
}


def _create_format_1(connection: Connection) -> None:
    for statement in (
        "CREATE TABLE sessions (id TEXT PRIMARY KEY, episode TEXT, episode_id TEXT, task_id TEXT, seed TEXT,"
        " feedback TEXT, task_version INTEGER, fingerprint TEXT, address TEXT, started REAL, touched REAL,"
        " steps INTEGER, grade TEXT)",
        "CREATE INDEX idx_sessions_touched ON sessions (touched)",
        "CREATE INDEX open_sessions ON sessions (touched) WHERE grade IS NULL",
        "CREATE INDEX by_address ON sessions (address, started) WHERE address IS NOT NULL",
        "CREATE TABLE steps (session TEXT REFERENCES sessions (id) ON DELETE CASCADE, number INTEGER,"
        " action TEXT, request_id TEXT, answer BLOB, PRIMARY KEY (session, number))",
        "CREATE TABLE counters (name TEXT PRIMARY KEY, value REAL)",
        "CREATE TABLE processes (pid INTEGER PRIMARY KEY, workers INTEGER, calls INTEGER, seen REAL)",
        "CREATE TABLE baselines (key TEXT PRIMARY KEY, score REAL)",
    ):
        connection.execute(statement)


def _migrate_to_format_2(connection: Connection) -> None:
    """Add each step's outcome digest, each ended episode's final state and review, and terminated MCP sessions."""
    connection.execute("ALTER TABLE steps ADD COLUMN outcome_digest TEXT")
    connection.execute(
        "CREATE TABLE endings (session TEXT PRIMARY KEY REFERENCES sessions (id) ON DELETE CASCADE,"
        " state TEXT, review BLOB)"
    )
    connection.execute("CREATE TABLE mcp_terminations (session TEXT PRIMARY KEY)")
    connection.create_function("compute_digest", 1, _compute_stored_digest)
    connection.execute(
        "UPDATE steps SET outcome_digest = compute_digest(answer)"
        " WHERE answer IS NOT NULL AND session IN (SELECT id FROM sessions WHERE grade IS NULL)"
    )
    ended_sessions = connection.execute(
        "SELECT id, episode_id, task_id, task_version, seed, feedback, steps, grade FROM sessions"
        " WHERE grade IS NOT NULL"
    )
    for session_id, episode_id, task_id, task_version, seed, feedback, step_count, grade in ended_sessions:
        state = {
            "episode_id": episode_id,
            "task_id": task_id,
            "task_version": task_version,
            "seed": int(seed),
            "feedback": feedback,
            "step_count": step_count,
            "current_score": json.loads(grade)["score"],
            "done": True,
            **_describe_version_1_task(task_id),
        }
        connection.execute("INSERT INTO endings VALUES (?, ?, NULL)", (session_id, json.dumps(state)))


def _compute_stored_digest(compressed_response: bytes) -> str:
    response = json.loads(zlib.decompress(compressed_response))
    return compute_outcome_digest(response["observation"], response["reward"])


def _describe_version_1_task(task_id: str) -> dict[str, str | int]:
    if task_id in VERSION_1_NAMED_TASKS:
        difficulty, max_steps = VERSION_1_NAMED_TASKS[task_id]
        return {"pipeline": task_id, "difficulty": difficulty, "max_steps": max_steps}
    collection, difficulty, _ = task_id.rsplit("-", 2)
    # The generator chose a split's pipeline at random, and format 1 did not store the choice.
    pipeline = UNKNOWN_PIPELINE if collection in ("train", "validation", "test") else collection
    return {"pipeline": pipeline, "difficulty": difficulty, "max_steps": VERSION_1_TIER_MAX_STEPS[difficulty]}


MIGRATIONS = (_create_format_1, _migrate_to_format_2)
