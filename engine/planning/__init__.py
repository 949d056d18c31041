"""From a table and a study to a Plan: every default, recommendation and refusal."""
