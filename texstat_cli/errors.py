"""The errors that a user can cause. Each message is one line: the cause, then the way out."""


class TexstatError(ValueError):
    """Base of the errors that texstat raises on purpose."""


class InputError(TexstatError):
    """One input cannot be analysed. A batch goes on with the next."""


class SettingsError(TexstatError):
    """The call is wrong, whatever the inputs."""
