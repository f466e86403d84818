"""Export transcripts as chat-format JSON Lines, for fine-tuning."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pipeline_doctor.atomic_files import create_file_atomically
from pipeline_doctor.baseline.records import EpisodeOutcome, EvaluationRun, Transcript
from pipeline_doctor.baseline.results import Results


def export_chats(results: Results, runs: Iterable[EvaluationRun], path: Path, min_score: float = 0.0) -> int:
    """Write one line for each episode of `runs` that scored at least `min_score`, and return the line count.

    `path` must not exist, and is not created if the export fails.
    """
    line_count = 0
    with create_file_atomically(path) as file:
        for run in runs:
            for outcome in results.episodes(run.id):
                if outcome.score is not None and outcome.score >= min_score:
                    chat = _build_chat(run, outcome, results.transcript(outcome.id))
                    if chat["messages"]:  # A terminal agent's transcript has no assistant message.
                        print(json.dumps(chat), file=file)
                        line_count += 1
    return line_count


def _build_chat(run: EvaluationRun, outcome: EpisodeOutcome, transcript: Transcript) -> dict[str, Any]:
    messages = list(transcript.messages)
    # Trainers expect the last message to be the assistant's, and the messages after it reveal the score.
    while messages and messages[-1]["role"] != "assistant":
        messages.pop()
    chat: dict[str, Any] = {"messages": messages}
    if transcript.tools:
        chat["tools"] = transcript.tools
    return chat | {"run": run.name, "task_id": outcome.task_id, "seed": outcome.seed, "score": outcome.score}
