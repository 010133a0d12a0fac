"""Scoring predictions against gold senses."""
