"""`python -m sqlnb`."""

from sqlnb.cli import main

main()
