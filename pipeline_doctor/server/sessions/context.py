"""The resources that all sessions of a server process share."""

from pipeline_doctor.server.sessions.database import SessionDatabase
from pipeline_doctor.server.sessions.fingerprint import TaskFingerprinter
from pipeline_doctor.server.sessions.metrics import MetricsStore
from pipeline_doctor.server.sessions.store import SessionStore
from pipeline_doctor.server.settings import ServerSettings
from pipeline_doctor.tasks.cache import TaskLoader


class SessionContext:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.tasks = TaskLoader(settings.pipelines, rows=settings.rows, tiers=settings.tiers, pack=settings.pack)
        self.fingerprinter = TaskFingerprinter(self.tasks)
        self.database = SessionDatabase(settings.log_path)
        self.metrics = MetricsStore(self.database)
        self.store = SessionStore(self.database, self.metrics)
