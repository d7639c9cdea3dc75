"""`python -m gaokao_qa` is `gaokao-qa`."""

from gaokao_qa.cli import main

if __name__ == "__main__":
    main()
