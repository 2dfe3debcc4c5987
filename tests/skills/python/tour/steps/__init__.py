def outcome(action, *arguments, **options):
    """What a call returns or raises, as text."""
    try:
        return repr(action(*arguments, **options))
    except Exception as error:
        return f"{type(error).__name__}: {error}"
