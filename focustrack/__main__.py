"""`python -m focustrack`."""

from focustrack.cli import main

if __name__ == "__main__":
    main()
