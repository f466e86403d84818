"""Read a results file. This module does not use sqlite-utils, because that imports pandas."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from pipeline_doctor.baseline.errors import ResultsError
from pipeline_doctor.baseline.records import EpisodeOutcome, EvaluationRun, Transcript, TranscriptStep
from pipeline_doctor.sqlite_format import SqliteFormat, UnsupportedFormatError

__all__ = ["Results"]

RESULTS_FORMAT = SqliteFormat(name="results file", application_id=int.from_bytes(b"PDrs"), version=2)
"""Format 2 adds the optional keys `table` and `reasoning` to transcript steps, so a format 1 file is also valid."""
LOCK_TIMEOUT_SECONDS = 60

_OUTCOME_COLUMNS = ", ".join(f'"{column.name}"' for column in fields(EpisodeOutcome))
_parse_json_cached = lru_cache(4096)(json.loads)


@contextmanager
def translate_sqlite_errors(path: Path) -> Iterator[None]:
    """Re-raise a database or format error as a `ResultsError` whose message includes `path`."""
    try:
        yield
    except sqlite3.Error as error:
        raise ResultsError(f"cannot use {path} as a results file: {error}") from None
    except UnsupportedFormatError as error:
        raise ResultsError(str(error)) from None


class Results:
    """A read-only connection to a results file, which a run may still be writing. Not thread-safe."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise ResultsError(f"there is no results file at {path}")
        with translate_sqlite_errors(self.path):
            uri = f"{self.path.resolve().as_uri()}?mode=ro"
            self._connection = sqlite3.connect(uri, uri=True, timeout=LOCK_TIMEOUT_SECONDS)
            try:
                if not RESULTS_FORMAT.read_version(self._connection, self.path):
                    raise ResultsError(f"{self.path} is not a results file: it is an empty database")
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def list_runs(self) -> list[EvaluationRun]:
        """Return the runs that have at least one episode. A run with an invalid key or URL has none."""
        has_episode = "EXISTS (SELECT 1 FROM episodes WHERE run_id = runs.id)"
        rows = self._iter_rows(f"SELECT id, name, created, settings FROM runs WHERE {has_episode} ORDER BY id")
        return [
            EvaluationRun(id=run_id, name=name, created=created, settings=json.loads(settings))
            for run_id, name, created, settings in rows
        ]

    def get_run(self, id_or_name: str | int) -> EvaluationRun:
        """Return the run whose id is `id_or_name`, or else the only run with that name."""
        runs = self.list_runs()
        matches = [run for run in runs if str(run.id) == str(id_or_name)]
        matches = matches or [run for run in runs if run.name == id_or_name]
        if len(matches) != 1:
            choices = ", ".join(f"{run.id} ({run.name!r})" for run in matches or runs)
            raise ResultsError(f"{len(matches)} runs in {self.path} match {id_or_name!r}: give an id from {choices}")
        return matches[0]

    def episodes(self, run_id: int) -> Iterator[EpisodeOutcome]:
        """Yield the outcomes of run `run_id`, ordered by task id, seed and repeat. Reads no transcript."""
        query = f'SELECT {_OUTCOME_COLUMNS} FROM episodes WHERE run_id = ? ORDER BY task_id, seed, "repeat"'
        for *leading_values, fault_kinds, fault_families, error, episode_id in self._iter_rows(query, run_id):
            outcome = EpisodeOutcome(*leading_values)
            outcome.solved = bool(outcome.solved)
            outcome.fault_kinds = _parse_names(fault_kinds)
            outcome.fault_families = _parse_names(fault_families)
            outcome.error = error
            outcome.id = episode_id
            yield outcome

    def transcript(self, episode_id: int | None) -> Transcript:
        """Return the transcript of the episode whose `EpisodeOutcome.id` is `episode_id`."""
        query = "SELECT opening, steps, messages, tools FROM transcripts WHERE episode_id = ?"
        for row in self._iter_rows(query, episode_id):
            opening, steps, messages, tools = map(json.loads, row)
            return Transcript(
                opening=opening, steps=[TranscriptStep(**step) for step in steps], messages=messages, tools=tools
            )
        raise ResultsError(f"{self.path} has no episode with episode_id {episode_id!r}")

    def _iter_rows(self, query: str, *parameters: object) -> Iterator[Any]:
        with translate_sqlite_errors(self.path):
            for row in self._connection.execute(query, parameters):  # noqa: UP028 (`yield from` would close the cursor)
                yield row


def _parse_names(json_text: str | None) -> list[str] | None:
    return None if json_text is None else list(_parse_json_cached(json_text))
