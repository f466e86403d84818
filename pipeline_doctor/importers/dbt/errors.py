"""The exceptions that concern one node of a dbt project."""

from pipeline_doctor.pipelines.model import PipelineError


class NodeRejectedError(PipelineError):
    """A model, seed, source or test cannot be imported. The message is the reason, and does not name the node."""


class UnmappableEditError(PipelineError):
    """An edit of a stage cannot be applied to the model file that the stage was imported from."""
