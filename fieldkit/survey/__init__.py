"""Form definitions, answers, parsing and checks. Nothing here knows of the store or the screen."""
