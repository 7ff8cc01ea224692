"""`python -m texstat_cli`."""

from texstat_cli.cli.main import run

if __name__ == "__main__":
    run()
