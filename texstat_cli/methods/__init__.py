"""The statistics. Nothing here prints or touches a file."""
