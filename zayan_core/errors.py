"""The errors that users see."""


class ZayanError(ValueError):
    """Something that the user can put right, said in one sentence.

    Pages and the command line show the message and no traceback. It is a `ValueError`, which is what
    scikit-learn expects of an estimator that is given bad input.
    """


class TrainingStopped(Exception):
    """Raised by a progress callback to end a fit. No model comes of it."""


class UnseenCategoryWarning(UserWarning):
    """Rows were classified although they hold a category that training never saw."""
