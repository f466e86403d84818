"""The phases of `repair`: obtain a proposal from an agent, then verify, report and apply it."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from pipeline_doctor.baseline.errors import OutageError, UnscoredEpisodeError
from pipeline_doctor.baseline.repair_agent import Proposal, run_repair_agent
from pipeline_doctor.baseline.settings import Model
from pipeline_doctor.cli.repair_files import RepairFiles, RepairRecord, build_patch
from pipeline_doctor.cli.repair_format import format_report, format_step, format_withheld_columns
from pipeline_doctor.pipelines.model import escape_unprintable, replace_stage_code
from pipeline_doctor.schemas import Observation
from pipeline_doctor.tasks.broken.outcome import evaluate_repair, select_changed_code
from pipeline_doctor.tasks.broken.patch_files import StalePatchError, replace_files
from pipeline_doctor.tasks.broken.snapshot import PipelineSnapshot
from pipeline_doctor.tasks.broken.task import build_broken_task, list_symptoms
from pipeline_doctor.tasks.broken.verification import VerificationGrader
from pipeline_doctor.tasks.task import Task


def print_progress(message: str) -> None:
    typer.echo(escape_unprintable(message), err=True)


class RepairWorkflow:
    """Call one of the `propose_` methods, then `verify_proposal`. Every change of the proposal is saved at once."""

    def __init__(self, snapshot: PipelineSnapshot, files: RepairFiles, project_directory: Path | None) -> None:
        self._snapshot = snapshot
        self._files = files
        self._project_directory = project_directory
        self.record = RepairRecord(pipeline_digest=snapshot.digest)

    def build_task(self, ticket: str | None, max_steps: int) -> Task:
        print_progress("Running the pipeline to collect the evidence.")
        task, self.record.held_back = build_broken_task(self._snapshot, ticket=ticket, max_steps=max_steps)
        for line in list_symptoms(self._snapshot.results) or ["No check fails, so no patch can be verified."]:
            print_progress(line)
        if columns := self._snapshot.withheld_columns:
            print_progress(format_withheld_columns(list(map(str, columns))))
        return task

    def propose_with_model(self, task: Task, model: Model) -> None:
        task = self._continue_unfinished_task(task)

        def report_step(action: Mapping[str, Any], observation: Observation) -> None:
            self._save_proposal(Proposal.from_observation(observation))
            print_progress(format_step(action, observation))

        # `verify_proposal` gives the verdict, so the episode's grader needs no runs.
        task = replace(task, grader=VerificationGrader(self._snapshot.pipeline, before=()))
        print_progress(f"Asking {model.name}.")
        try:
            self._save_proposal(run_repair_agent(task, model, report_step))
        except UnscoredEpisodeError as error:
            if isinstance(error, OutageError) or not self.record.proposal.code:
                raise
            print_progress(f"The agent cannot continue, so its edits are final: {error}")

    def repair_over_mcp(self, task: Task, *, should_apply: bool) -> bool:
        """Serve `task`, and call `verify_proposal` as soon as it ends: a client kills its server on disconnecting."""
        from pipeline_doctor.server.mcp_stdio import run_stdio_server

        verdict: Future[bool] = Future()

        def handle_step(observation: Observation) -> None:
            if verdict.done():
                return
            self._save_proposal(Proposal.from_observation(observation))
            if observation.done:
                try:
                    verdict.set_result(self.verify_proposal(should_apply=should_apply))
                except Exception as error:  # The message may quote real data, so the client must not get it.
                    verdict.set_exception(error)

        task = self._continue_unfinished_task(task)
        print_progress("Serving the episode over MCP until standard input closes.")
        run_stdio_server({"task_id": task.id}, None, None, task=task, on_step=handle_step)
        if not verdict.done():
            raise KeyboardInterrupt
        return verdict.result()

    def propose_from_session(self, task: Task, url: str, session_id: str) -> None:
        """End the session if it is open, and take its code. The session stays on the server."""
        from pipeline_doctor.http_client import HttpEnvironment

        client = HttpEnvironment(url, session_id=session_id)
        try:
            if (state := client.state()).task_id != task.id:
                raise ValueError(f"--session: the session's task is {state.task_id!r}, not {task.id!r}")
            with HttpEnvironment(url) as other_client:
                served_code = [stage.code for stage in other_client.reset(task.id).pipeline_stages]
            if served_code != [stage.code for stage in task.stages]:
                raise StalePatchError("the patch is stale: the pipeline's code has changed since the server read it")
            observation = client.step({"action_type": "finish"})[0]
        finally:
            client.session_id = None
            client.close()
        if state.feedback == "live":
            self.record.held_back.append("The session had live feedback, so the agent saw whether each edit passed.")
        self._save_proposal(Proposal.from_observation(observation))

    def propose_from_record(self) -> None:
        if (saved := self._files.saved_record) is None:
            raise ValueError(f"--reuse: there is no {self._files.record_path}; give the --output of an earlier repair")
        if saved.pipeline_digest != self._snapshot.digest:
            raise StalePatchError(
                "the patch is stale: the pipeline's manifest, code or data have changed since it was made"
            )
        self._files.needs_backup = False
        self.record = saved

    def verify_proposal(self, *, should_apply: bool) -> bool:
        """Write the patch and print the report. Return whether the patch is verified; only then is it applied."""
        record = self.record
        print_progress("Minimizing and verifying the patch.")
        outcome = evaluate_repair(self._snapshot, record.proposal.code, "\n".join(record.proposal.comments))
        patch = build_patch(self._snapshot, outcome.code, self._project_directory)
        record.outcome = outcome
        is_stale = patch.is_model_stale or self._snapshot.is_stale()
        record.status = "stale" if is_stale else "verified" if outcome.is_verified else "unverified"
        self._files.save_repair(record, patch)
        typer.echo(format_report(record, outcome, patch, self._files))
        if record.status == "stale":
            raise StalePatchError("the patch is stale, and was not applied")
        if should_apply and not outcome.is_verified:
            print_progress("--apply changed no file, because the patch is unverified.")
        elif should_apply:
            edits = [*patch.model_edits, *patch.stage_edits]
            replace_files(edits)
            typer.echo(
                escape_unprintable(f"Applied to {', '.join(str(edit.directory / edit.path) for edit in edits)}.")
            )
        return outcome.is_verified

    def _continue_unfinished_task(self, task: Task) -> Task:
        """Return `task` with the edits of the saved record, if that is unfinished and the pipeline has not changed."""
        saved = self._files.saved_record
        if saved and saved.status == "unfinished" and saved.pipeline_digest == self._snapshot.digest:
            print_progress(f"Continuing from the edits in {self._files.record_path}.")
            self._files.needs_backup = False
            self.record.proposal = saved.proposal
            notes = ["An interrupted attempt made these notes and edits.", *saved.proposal.comments]
            notes.append(f"Edited stages: {', '.join(saved.proposal.code) or 'none'}.")
            stages = replace_stage_code(task.stages, saved.proposal.code)
            return replace(task, stages=stages, documents={**task.documents, "Earlier work": "\n".join(notes)})
        return task

    def _save_proposal(self, update: Proposal) -> None:
        earlier = self.record.proposal
        comments = list(dict.fromkeys([*earlier.comments, *update.comments]))
        proposal = Proposal(code=earlier.code | update.code, comments=comments)
        if proposal != self.record.proposal:
            self.record.proposal = proposal
            code = select_changed_code(self._snapshot, proposal.code)
            self._files.save_repair(self.record, build_patch(self._snapshot, code, self._project_directory))
