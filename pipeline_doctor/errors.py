"""The base exception, and the exceptions that `Environment` and actions raise."""

__all__ = ["ActionError", "NoEpisodeError", "NoSuchTask", "PackError", "PipelineDoctorError", "UnknownTaskError"]


class PipelineDoctorError(Exception):
    """Base class of every exception that this package defines."""


class UnknownTaskError(PipelineDoctorError, ValueError):
    """`task_id`, or another argument of `reset`, does not identify a task."""


class NoSuchTask(PipelineDoctorError, ValueError):
    """`task_id` is well formed, but no valid task of that difficulty can be built from its pipeline."""


class PackError(PipelineDoctorError, ValueError):
    """A task pack is missing or damaged, or was built with other settings."""


class NoEpisodeError(PipelineDoctorError, RuntimeError):
    """A method that needs an episode was called before `reset`."""

    def __init__(self, message: str = "there is no episode yet: call reset first") -> None:
        super().__init__(message)


class ActionError(PipelineDoctorError):
    """An action cannot be applied. The episode shows the message to the agent and counts the step."""
