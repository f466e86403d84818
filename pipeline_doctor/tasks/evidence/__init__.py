"""The ticket, documents, alerts and tables from which an agent can diagnose a repair task."""
