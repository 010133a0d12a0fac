"""Tokens, sentences and clauses, as offsets into unchanged text."""
