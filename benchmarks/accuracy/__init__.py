"""The default learner's accuracy, beside what a user could do with the same backbone alone."""
