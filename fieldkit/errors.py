"""The one family of errors. Each message is written for the person at the keyboard."""


class FieldkitError(Exception):
    """Something the user can put right. The command line prints it and exits with status 1."""


class DefinitionError(FieldkitError):
    """A form, rule set or import map is faulty."""


class AnswerError(FieldkitError):
    """A field does not accept a value. The message says what was found and what would be accepted."""


class AmbiguousError(AnswerError):
    """A date or number can be read in two ways."""


class AmbiguousYearError(AmbiguousError):
    """A date of three pairs of figures may start or end with its year."""


class StoreError(FieldkitError):
    """The store cannot be opened, read or written."""


class DamagedStoreError(StoreError):
    """The file is not a sound store."""


class DamagedCacheError(DamagedStoreError):
    """The answers kept beside the log are damaged. They can be worked out again from it."""


class ReadOnlyStoreError(StoreError):
    """The store may be read, but not written."""


class FileError(FieldkitError):
    """A table cannot be read, or a file cannot be written."""


class ModelError(FieldkitError):
    """A model cannot be fitted to these data, or cannot be loaded or applied."""
