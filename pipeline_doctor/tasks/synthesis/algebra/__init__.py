"""A small relational algebra. An operator is written once in it, and is then rendered or interpreted."""
