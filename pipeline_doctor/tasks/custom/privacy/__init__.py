"""Decides which source values an agent may see, and replaces the others before any task is built."""
