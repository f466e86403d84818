"""Everything that differs between stage engines."""
