"""Exceptions that leave an episode unscored or stop an evaluation run."""

from pipeline_doctor.errors import PipelineDoctorError


class UnscoredEpisodeError(PipelineDoctorError):
    """The episode cannot be scored. The agent is not at fault, and an immediate retry would fail too."""


class OutageError(UnscoredEpisodeError):
    """A service that the episode needs is temporarily unavailable. The episode is retried."""

    retry_delay: float | None = None
    """The seconds that the service asked to wait."""


class RunStoppedError(PipelineDoctorError, ValueError):
    """No episode can succeed until the user changes the configuration that the message names."""


class ContextOverflowError(PipelineDoctorError):
    """The request exceeds the model's context window."""


class ResultsError(PipelineDoctorError, ValueError):
    """The file is not a usable results file, or does not contain the requested record."""
