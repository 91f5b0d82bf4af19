"""The contest that a learner must win to replace a simple rule: Boruta, the learners, rolling origins and noise."""
