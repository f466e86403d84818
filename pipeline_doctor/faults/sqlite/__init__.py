"""Rewrites of SQL stages, one module per fault family.

The families use `tokens` (the tokenizer), `span` (token ranges and edits), `code` (searches) and `constructs` (SQL
patterns).
"""
