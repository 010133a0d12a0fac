"""From scores to an answer: quality, the Top-N vote and its tuning."""
