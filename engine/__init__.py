"""Everything that Foldwise does apart from showing a window. Internal: no module here is a public interface."""

__version__ = "2.0.0"
