"""Finding examples: queries, the miner, the local index and search backends."""
