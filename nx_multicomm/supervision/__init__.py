"""Answers, the choice of questions, and the ask-and-refit loop."""
