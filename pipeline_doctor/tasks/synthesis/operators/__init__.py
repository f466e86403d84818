"""Operators: kinds of business rule. Adding one is one decorated function in any module of this package."""
