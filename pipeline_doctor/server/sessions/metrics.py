"""Prometheus metrics. They are stored in the session log, so any process reports the totals of all."""

import os
import time
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from pipeline_doctor.server.sessions.database import SessionDatabase

STEP_BUCKET_SECONDS = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, float("inf"))
STALE_PROCESS_SECONDS = 15.0


def build_step_counters(seconds: float, grade: Mapping[str, Any] | None) -> dict[str, float]:
    """Return the counter increments for a step that took `seconds`. `grade` is set if it ended the episode."""
    bucket = STEP_BUCKET_SECONDS[bisect_left(STEP_BUCKET_SECONDS, seconds)]
    counters = {f"step_bucket {bucket}": 1, "step_seconds": seconds}
    if grade is not None:
        counters[f"episodes_finished {'solved' if grade['solved'] else 'unsolved'}"] = 1
    return counters


class MetricsStore:
    def __init__(self, database: SessionDatabase) -> None:
        self._database = database

    def increment_counters(self, counters: Mapping[str, float]) -> None:
        sql = "INSERT INTO counters VALUES (?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value"
        for name, increment in counters.items():
            self._database.execute_sql(sql, name, increment)

    def report_process(self, worker_count: int, call_count: int, counters: Mapping[str, float]) -> None:
        """Store this process's gauges and counter increments, and delete the gauges of dead processes."""
        with self._database.begin_transaction():
            now = time.time()
            self._database.execute_sql("DELETE FROM processes WHERE seen < ?", now - STALE_PROCESS_SECONDS)
            sql = "REPLACE INTO processes VALUES (?, ?, ?, ?)"
            self._database.execute_sql(sql, os.getpid(), worker_count, call_count, now)
            self.increment_counters(counters)

    def remove_process(self) -> None:
        self._database.execute_sql("DELETE FROM processes WHERE pid = ?", os.getpid())

    def render_exposition(self, open_session_count: int) -> bytes:
        [(worker_count, call_count)] = self._database.execute_sql("SELECT total(workers), total(calls) FROM processes")
        snapshot = _MetricsSnapshot(
            counters=dict(self._database.execute_sql("SELECT name, value FROM counters")),
            open_session_count=open_session_count,
            worker_count=worker_count,
            call_count=call_count,
            log_bytes=self._database.get_used_bytes(),
        )
        return generate_latest(snapshot)


@dataclass
class _MetricsSnapshot(Collector):
    counters: Mapping[str, float]
    open_session_count: int
    worker_count: float
    call_count: float
    log_bytes: int

    def collect(self) -> Iterator[Metric]:
        counters = self.counters
        for name, description, value in (
            ("open_sessions", "Sessions whose episode has neither ended nor expired.", self.open_session_count),
            ("warm_workers", "Sandbox workers that sessions keep between steps.", self.worker_count),
            ("calls", "Calls that are running or queued.", self.call_count),
            ("log_bytes", "Bytes in use in the session log.", self.log_bytes),
        ):
            yield GaugeMetricFamily(f"pipeline_doctor_{name}", description, value)
        yield CounterMetricFamily("pipeline_doctor_episodes_started", "Resets.", counters.get("episodes_started", 0))
        yield self._build_labelled_counter("episodes_finished", "Episodes that ended.", "outcome")
        yield self._build_labelled_counter("refusals", "Calls that were rejected.", "status")
        cumulative_counts = accumulate(counters.get(f"step_bucket {bound}", 0) for bound in STEP_BUCKET_SECONDS)
        yield HistogramMetricFamily(
            "pipeline_doctor_step_seconds",
            "Duration of a step, without queueing or replay.",
            list(zip(map(floatToGoString, STEP_BUCKET_SECONDS), cumulative_counts, strict=True)),
            counters.get("step_seconds", 0),
        )

    def _build_labelled_counter(self, name: str, description: str, label: str) -> Metric:
        family = CounterMetricFamily(f"pipeline_doctor_{name}", description, labels=[label])
        for key, value in self.counters.items():
            if key.startswith(f"{name} "):
                family.add_metric([key.removeprefix(f"{name} ")], value)
        return family
