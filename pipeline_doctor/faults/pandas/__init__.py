"""Rewrites of pandas stages, one module per fault family.

The families use `syntax` (node lookup), `code` (text edits) and `idioms` (pandas patterns).
"""
