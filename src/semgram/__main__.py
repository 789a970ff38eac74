"""`python -m semgram`."""

from semgram.cli import main

if __name__ == "__main__":
    main()
