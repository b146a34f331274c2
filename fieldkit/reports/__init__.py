"""Surveys for people: the client's report, printed forms, exports and text for the terminal."""
