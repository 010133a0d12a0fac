"""Scoring examples against a pair: similarity, relevance and confidence."""
