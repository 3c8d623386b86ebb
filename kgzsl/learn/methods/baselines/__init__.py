"""The classic zero-shot learners that the papers compare with."""
