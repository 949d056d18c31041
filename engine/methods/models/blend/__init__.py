"""The automatic model. The exported script holds these modules' source, so they import nothing else of Foldwise."""

MODULES = ("inner_tests", "links", "curves", "mixes", "boosters", "blending")  # Each after those that it imports.
