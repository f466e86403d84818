"""Workspaces: tasks as pipeline directories that a terminal agent edits."""
